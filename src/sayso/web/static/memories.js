// Searching and forgetting. Forgetting is a plan like any other, so it is shown before it happens.

import { action, byId, label, make, showRows, when } from "./dom.js";

export function memories(link) {
  const [query, list] = ["query", "memories"].map(byId);
  let searching = false;
  let outdated = false;

  async function search() {
    outdated = true;
    if (searching || byId("memory").hidden) return;
    searching = true;
    while (outdated) {
      outdated = false;
      const { result } = await link.ask("search", { query: query.value });
      if (result && !outdated) showRows(list, result, row);
    }
    searching = false;
  }

  function row(turn) {
    const speaker = { user: label("you"), assistant: "Sayso" }[turn.speaker] ?? turn.speaker;
    const note = turn.kind === "fact" ? label("fact") : turn.meeting;
    const about = [make("b", {}, speaker), when(new Date(turn.time)), note && make("i", {}, note)];
    return make(
      "li",
      {},
      make("div", {}, make("p", { dir: "auto" }, turn.text), make("div.about", {}, ...about)),
      action("button", label("forget"), () => link.ask("forget", { turn: turn.id })),
    );
  }

  query.oninput = search;
  byId("memory-tab").addEventListener("click", search);
  // A search is left as it is, so that its rows do not move under the pointer.
  link.on("newest_memory", () => query.value || search());
  link.on("forgettings", () => {
    query.value = "";
    showRows(list, [], row);
    search();
  });
}
