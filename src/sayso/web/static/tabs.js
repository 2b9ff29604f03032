import { byId } from "./dom.js";

export function tabs() {
  const all = [...document.querySelectorAll("[role=tab]")];
  all.forEach((tab, at) => {
    tab.onclick = () => {
      for (const each of all) {
        each.ariaSelected = each === tab;
        each.tabIndex = each === tab ? 0 : -1;
        byId(each.getAttribute("aria-controls")).hidden = each !== tab;
      }
    };
    tab.onkeydown = ({ key }) => {
      const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % all.length, Home: 0, End: -1 }[key];
      if (to === undefined) return;
      all.at(to).focus();
      all.at(to).click();
    };
  });
}
