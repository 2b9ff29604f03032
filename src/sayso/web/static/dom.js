// Building the page. Strings only ever become text nodes, and the page's policy forbids the alternative.

const labels = JSON.parse(document.documentElement.dataset.labels);
const locale = document.documentElement.lang;
const numbers = new Intl.NumberFormat(locale);
const clock = new Intl.DateTimeFormat(locale, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });

export const byId = (id) => document.getElementById(id);

// make("p.quiet", {title}, "text", child). Children that are false or empty are left out.
export function make(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.filter(Boolean));
  return element;
}

export function label(key, values = {}) {
  return labels[key]?.replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? numbers.format(values[name]) : values[name],
  );
}

export function when(date) {
  const today = date.toDateString() === new Date().toDateString();
  return make("time", { dateTime: date.toISOString() }, (today ? clock : calendar).format(date));
}

// For screen readers.
export function announce(text) {
  const said = make("p", {}, text);
  byId("announcer").append(said);
  setTimeout(() => said.remove(), 5000);
}

// Rows that have not changed are left alone, so that they keep their focus and their scrolling.
export function showRows(list, records, draw) {
  const wanted = new Map(records.map((record) => [JSON.stringify(record), record]));
  for (const row of [...list.children]) {
    if (wanted.has(row.key)) continue;
    if (row.contains(document.activeElement)) byId("views").querySelector("section:not([hidden])").focus();
    row.remove();
  }
  [...wanted].forEach(([key, record], at) => {
    if (list.children[at]?.key === key) return;
    const row = [...list.children].find((each) => each.key === key) ?? Object.assign(draw(record), { key });
    list.insertBefore(row, list.children[at] ?? null);
  });
}

// A button that cannot be pressed again until Sayso has answered.
export function action(selector, text, act) {
  const button = make(selector, { type: "button" }, text);
  button.onclick = async (event) => {
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    await act(button, event);
    button.ariaDisabled = null;
  };
  return button;
}
