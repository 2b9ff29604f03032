// How far an approved plan or an undo has got. A row is kept and updated, so that a click on its button lands.

import { action, byId, label, make } from "./dom.js";

export function jobs(link) {
  const list = byId("jobs");

  function row({ id, stoppable }) {
    const stop = stoppable && action("button", label("stop"), () => link.ask("stop", { job: id }));
    return make("li", { job: id }, make("label", {}, label("working"), make("progress")), stop);
  }

  function show(running) {
    for (const old of [...list.children]) if (!running.some(({ id }) => id === old.job)) old.remove();
    for (const job of running) {
      const shown = [...list.children].find((each) => each.job === job.id) ?? list.appendChild(row(job));
      if (job.share !== null) shown.querySelector("progress").value = job.share;
    }
  }

  link.on("jobs", show);
  link.on("offline", () => show([]));
}
