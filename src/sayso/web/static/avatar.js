// The drawing's moving parts. Its poses are in avatar.css.

// Half the mouth's width, and how far its middle dips below its corners.
const LIPS = { calm: [20, 13], happy: [28, 18], sorry: [16, -10], surprised: [11, 0], curious: [15, 6] };
const BLINK_MS = 130;

export function avatar(link) {
  const drawing = document.querySelector(".avatar");
  const lips = drawing.querySelector("#lips");
  let openness = 0;

  function drawMouth() {
    const { mood, state } = drawing.dataset;
    const [resting, smile] = state === "thinking" ? [10, -2] : LIPS[mood];
    const open = Math.max(openness, mood === "surprised" ? 0.35 : 0);
    const half = resting + (21 - resting) * open * 0.6;
    const y = 176 - smile / 3;
    const curve = (dip, to) => `C${150 - to * 0.9} ${y + dip} ${150 + to * 0.9} ${y + dip} ${150 + to} ${y}`;
    lips.setAttribute("d", `M${150 - half} ${y}${curve(smile * (1 - open) - 7 * open, half)}${curve(smile + 32 * open, -half)}z`);
    drawing.dataset.mouth = openness;
  }

  function blink() {
    drawing.classList.add("blinking");
    setTimeout(() => drawing.classList.remove("blinking"), BLINK_MS);
    setTimeout(blink, 2500 + Math.random() * 3500);
  }

  link.on("face", (face) => {
    Object.assign(drawing.dataset, face);
    drawMouth();
  });
  link.on("mouth", (value) => {
    openness = value;
    drawMouth();
  });
  link.on("ear", (level) => (drawing.dataset.ear = Math.round(level * 3)));
  link.on("offline", () => {
    Object.assign(drawing.dataset, { state: "offline", mood: "calm", ear: 0 });
    openness = 0;
    drawMouth();
  });
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) setTimeout(blink, 1500);
}
