import { avatar } from "./avatar.js";
import { Link } from "./link.js";

const caption = document.getElementById("caption");
const link = new Link();
avatar(link);
link.on("caption", (text) => (caption.textContent = text));
link.on("offline", () => (caption.textContent = ""));
link.open();
