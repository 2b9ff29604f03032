// What the tools have done.

import { action, byId, label, make, showRows, when } from "./dom.js";

export function runs(link) {
  function row(run) {
    const status = run.status.replace(" ", "_");
    return make(
      "li",
      {},
      make(
        "div",
        {},
        make("p", { dir: "auto" }, run.latest || run.title),
        make("div.about", {}, run.latest && make("b", {}, run.title), when(new Date(run.started * 1000)), make("code", {}, run.id)),
      ),
      run.undoable && action("button", label("undo"), () => link.ask("undo", { run: run.id })),
      make(`span.status.${status}`, {}, label(`run_${status}`) ?? run.status),
    );
  }

  link.on("runs", (latest) => showRows(byId("runs"), latest, row));
}
