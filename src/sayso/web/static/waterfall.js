// Where the time went between the end of a turn and the first sound. Work done on a guess lies left of zero.

import { label, make } from "./dom.js";

export function waterfall({ recognised_ms, first_word_ms, confirmed_ms, first_sound_ms }) {
  const steps = {
    recognised: [Math.min(0, recognised_ms), recognised_ms],
    first_word: [recognised_ms, first_word_ms],
    confirmed: [0, confirmed_ms],
    first_sound: [first_word_ms, first_sound_ms],
  };
  const moments = [0, ...Object.values(steps).flat()];
  const [first, last] = [Math.min(...moments), Math.max(...moments, 1)];
  const percent = (ms) => `${(100 * ms) / (last - first)}%`;
  const chart = make("dl.waterfall");
  chart.style.setProperty("--zero", percent(-first));
  for (const [name, [from, to]] of Object.entries(steps)) {
    const bar = make(`span.bar.${name}`);
    Object.assign(bar.style, { left: percent(from - first), width: percent(Math.max(0, to - from)) });
    chart.append(
      make("dt", {}, label(`step_${name}`)),
      make("dd.track", { ariaHidden: "true" }, bar),
      make("dd", {}, label("ms", { ms: to })),
    );
  }
  return chart;
}
