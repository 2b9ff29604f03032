// Typed input. The text stays in the box unless Sayso took it.

import { byId } from "./dom.js";

export function composer(link) {
  const [form, box] = ["composer", "message"].map(byId);

  form.onsubmit = async (event) => {
    event.preventDefault();
    const text = box.value;
    if (!text.trim()) return;
    box.value = "";
    byId("conversation-tab").click();
    if (!(await link.ask("type", { text })).ok) box.value = text + box.value;
  };
  box.onkeydown = (event) => {
    // In Chinese input, Enter also picks a character. Safari tells that only by the key code.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    form.requestSubmit();
  };
  for (const example of byId("welcome").querySelectorAll("button")) {
    example.onclick = () => {
      box.value = example.textContent;
      box.focus();
    };
  }
}
