import { avatar } from "./avatar.js";
import { composer } from "./composer.js";
import { byId, label } from "./dom.js";
import { jobs } from "./jobs.js";
import { Link } from "./link.js";
import { memories } from "./memories.js";
import { plans } from "./plans.js";
import { runs } from "./runs.js";
import { stage } from "./stage.js";
import { tabs } from "./tabs.js";
import { transcript } from "./transcript.js";

const ERROR_MS = 8000;

function trouble(link) {
  const banner = byId("trouble");
  let fading;
  const show = (text) => {
    clearTimeout(fading);
    if (banner.textContent !== text) banner.textContent = text;
  };
  link.on("online", () => show(""));
  link.on("offline", () => show(label("offline")));
  link.on("error", (text) => {
    show(text);
    fading = setTimeout(show, ERROR_MS, "");
  });
}

const link = new Link();
for (const part of [tabs, avatar, stage, transcript, composer, plans, jobs, runs, memories, trouble]) part(link);
link.open();
