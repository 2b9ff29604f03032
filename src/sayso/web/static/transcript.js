// The conversation. While it follows the latest line, only so many are kept; earlier ones are asked for again.

import { announce, byId, label, make, when } from "./dom.js";
import { formatted } from "./markdown.js";
import { waterfall } from "./waterfall.js";

const MOST_LINES = 100;
const NEAR_END_PX = 8;

export function transcript(link) {
  const [view, list, earlier, partial] = ["conversation", "lines", "earlier", "partial"].map(byId);
  let firstId = 0;
  let following = true;
  let catchingUp = true;
  let lastTop = 0;

  // Only scrolling up stops the following, since new lines also move the end away.
  function noticeScrolling() {
    const nearEnd = view.scrollHeight - view.scrollTop - view.clientHeight < NEAR_END_PX;
    following = nearEnd || (following && view.scrollTop >= lastTop);
    lastTop = view.scrollTop;
  }

  function follow() {
    if (following) view.scrollTop = view.scrollHeight;
    lastTop = view.scrollTop;
  }

  function trim() {
    while (list.firstChild?.line.id < firstId || (following && list.childElementCount > MOST_LINES)) {
      list.firstChild.remove();
    }
    earlier.hidden = !(list.firstChild?.line.id > firstId);
  }

  function show(line) {
    if (line.id > list.lastChild?.line.id + 1) list.replaceChildren(); // Too much was missed to join on.
    const old = list.children[line.id - list.firstChild?.line.id];
    if (old?.line.growing && line.growing && !line.latency === !old.line.latency) {
      old.line = line;
      old.querySelector(".text").replaceChildren(...content(line));
      return;
    }
    if (line.latency && !old?.line.latency) showTiming(line.latency);
    if (old) old.replaceWith(draw(line));
    else if (!(line.id < list.firstChild?.line.id)) list.append(draw(line));
    if (!catchingUp && !line.growing && line.kind !== "typed" && (!old || old.line.growing)) announce(words(line));
  }

  link.on("online", () => (catchingUp = true));
  link.on("first_line", (id) => {
    firstId = id;
    if (list.firstChild?.line.id < id) {
      byId("announcer").replaceChildren();
      showTiming();
    }
    trim();
  });
  link.on("lines", (lines) => {
    noticeScrolling();
    if (lines.at(-1)?.kind === "typed") following = true;
    lines.forEach(show);
    trim();
    follow();
    catchingUp = false;
  });
  link.on("partial", (text) => (partial.textContent = text));

  earlier.onclick = async () => {
    const top = list.firstChild;
    const { result } = await link.ask("earlier", { before: top.line.id });
    if (!result || top !== list.firstChild) return;
    const offset = top.getBoundingClientRect().top;
    following = false;
    list.prepend(...result.map(draw));
    trim();
    view.scrollTop += top.getBoundingClientRect().top - offset;
  };

  view.onscroll = noticeScrolling;
  const sizes = new ResizeObserver(follow);
  for (const each of [view, list, partial]) sizes.observe(each);
}

function words(line) {
  if (line.kind === "spotted") return label("spotted", { objects: line.text });
  return line.kind === "forgotten" ? label("forgotten") : line.text;
}

function content(line) {
  if (line.kind !== "reply") return [words(line)];
  if (line.heard === undefined) return formatted(line.text);
  const letters = [...line.text];
  const [heard, unheard] = [letters.slice(0, line.heard), letters.slice(line.heard)].map((part) => formatted(part.join("")));
  return [...heard, make("span.unheard", {}, ...unheard)];
}

function draw(line) {
  const speaker = { spoken: label("you"), typed: label("you"), reply: "Sayso" }[line.kind];
  const text = make("p.text", { dir: "auto" }, ...content(line));
  const about = make(
    "div.about",
    {},
    speaker && make("b", {}, speaker),
    speaker && when(new Date(line.at * 1000)),
    ...(line.tools ?? []).map((tool) => make("code", {}, tool)),
    line.heard !== undefined && make("i", {}, label("interrupted")),
  );
  return make(`li.${line.kind}`, { line }, speaker && about, text, line.latency && timing(line.latency));
}

function timing(latency) {
  const details = make("details", {}, make("summary", {}, label("first_sound", { ms: latency.first_sound_ms })));
  details.addEventListener("toggle", () => details.append(waterfall(latency)), { once: true });
  return details;
}

function showTiming(latency) {
  const parts = latency ? [make("h2", {}, label("first_sound", { ms: latency.first_sound_ms })), waterfall(latency)] : [];
  byId("timing").replaceChildren(...parts);
}
