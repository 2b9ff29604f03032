// Plans that wait for the user.

import { action, announce, byId, label, make, showRows } from "./dom.js";

// A plan that has only just appeared, or moved, may be under a click that was meant for something else.
const UNREAD_MS = 400;

export function plans(link) {
  let changed = 0;

  function card(plan) {
    const settle = (approved) => link.ask("settle", { plan: plan.id, approved });
    const approve = action("button.primary", label("approve"), (button) => {
      if (performance.now() - changed < UNREAD_MS) return;
      if (!plan.final || button.matches(".danger")) return settle(true);
      changed = performance.now();
      button.classList.add("danger");
      button.textContent = label("confirm");
      announce(label("confirm"));
    });
    const reject = action("button", label("reject"), () => performance.now() - changed < UNREAD_MS || settle(false));
    const rows = [
      ...plan.steps.map(({ text, removes }) => row(text, removes ? "removed" : "plain")),
      ...(plan.detail ? plan.detail.trimEnd().split("\n") : []).map((text) => row(text, diffKind(text, plan.detail))),
    ];
    announce(`${label("waiting")}: ${plan.summary}`);
    return make(
      "li.plan",
      {},
      make(
        "header",
        {},
        make("h2", {}, label("waiting")),
        make("code", {}, plan.tool),
        make(plan.final ? "span.final" : "span", {}, label(plan.final ? "cannot_undo" : "can_undo")),
      ),
      make("p", {}, visible(plan.summary)),
      rows.length > 0 && make("div.steps", { tabIndex: 0, role: "group", ariaLabel: plan.tool }, ...rows),
      plan.shortened && make("a", { href: `/plans/${plan.id}${location.search}`, target: "_blank" }, label("whole_plan")),
      make("footer", {}, make("span", {}, plan.counts.join(" · ")), reject, approve),
    );
  }

  link.on("plans", (waiting) => {
    changed = performance.now();
    showRows(byId("plans"), waiting, card);
    document.title = waiting.length ? `(${waiting.length}) Sayso` : "Sayso";
  });
}

function row(text, kind) {
  return make(`div.${kind}`, {}, visible(text) || " ");
}

function diffKind(line, detail) {
  if (!/^@@ /m.test(detail)) return "plain";
  if (/^(@@|\+\+\+|---|diff) /.test(line)) return "heading";
  return { "+": "added", "-": "removed" }[line[0]] ?? "plain";
}

// What is approved must read as it runs, so characters that hide or reorder text are spelled out.
function visible(text) {
  return text.replace(/(?!\t)[\p{Cc}\p{Cf}]/gu, (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`);
}
