// What Sayso is doing, and the controls for the microphone and the voice.

import { byId, label, make, showRows } from "./dom.js";

export function stage(link) {
  const [talk, mute, aloud] = ["talk", "mute", "aloud"].map(byId);
  let status = { holds: [] };
  let face = {};
  let holding = false;

  function show() {
    const held = status.holds.length > 0;
    byId("state").textContent = label(`state_${held && face.state === "idle" ? "held" : face.state}`) ?? "";
    byId("mode").textContent = held ? "" : label(`mode_${status.mode}`);
    const signs = [
      ...status.holds.map(({ kind, cause }) => label(`hold_${kind}`, { cause }) ?? cause),
      face.watching && label("watching"),
      status.private && label("private"),
    ];
    showRows(byId("signs"), signs.filter(Boolean), (sign) => make("li", {}, sign));
    talk.ariaPressed = Boolean(status.pressed);
    talk.ariaDisabled = held;
    mute.ariaPressed = status.holds.some(({ kind }) => kind === "mute");
    aloud.ariaPressed = Boolean(status.aloud);
  }

  function hold(down) {
    if (down !== holding) link.ask("key", { key: down ? "down" : "up" });
    holding = down;
  }

  function stop() {
    holding = false;
    link.ask("key", { key: "cancel" });
  }

  talk.onpointerdown = (event) => {
    if (event.button !== 0) return;
    talk.setPointerCapture(event.pointerId);
    hold(true);
  };
  talk.onpointerup = talk.onpointercancel = () => hold(false);
  talk.oncontextmenu = (event) => event.preventDefault();
  // Enter and assistive devices click without holding, so that turn ends on silence.
  talk.onclick = (event) => event.detail === 0 && link.ask("key", { key: "tap" });
  mute.onclick = () => link.ask("mute", { on: mute.ariaPressed !== "true" });
  aloud.onclick = () => link.ask("aloud", { on: aloud.ariaPressed !== "true" });
  byId("stop").onclick = stop;
  // After a click, the space bar should talk and not press that button again.
  for (const button of [mute, aloud, byId("stop")]) button.onmousedown = (event) => event.preventDefault();

  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing) stop();
    if (event.code !== "Space" || event.target.closest("input, textarea, summary, button:not(#talk)")) return;
    event.preventDefault();
    if (!event.repeat) hold(true);
  });
  addEventListener("keyup", (event) => {
    if (event.code !== "Space" || !holding) return;
    event.preventDefault();
    hold(false);
  });
  addEventListener("blur", () => hold(false));

  link.on("status", (value) => show((status = value)));
  link.on("face", (value) => show((face = value)));
  link.on("offline", () => {
    byId("state").textContent = label("state_offline");
    byId("mode").textContent = "";
    byId("signs").replaceChildren();
  });
}
