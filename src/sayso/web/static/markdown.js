// The Markdown that is hard to read unformatted: code, bold type and headings. Lists and links read well as they are.

import { make } from "./dom.js";

const MARKED = /^ *```.*\n(?<block>[^]*?)\n *```$\n?|`(?<code>[^`\n]+)`|\*\*(?<bold>[^\s*](?:[^*\n]*[^\s*])?)\*\*(?![a-z\d])|^#{1,6} (?<heading>.+)/gim;

// Strings and elements, to be appended.
export function formatted(text) {
  const parts = [];
  let end = 0;
  for (const { 0: whole, index, groups } of text.matchAll(MARKED)) {
    const { block, code, bold, heading } = groups;
    const selector = block !== undefined ? "code.block" : code ? "code" : "strong";
    parts.push(text.slice(end, index), make(selector, {}, block ?? code ?? bold ?? heading));
    end = index + whole.length;
  }
  return [...parts, text.slice(end)];
}
