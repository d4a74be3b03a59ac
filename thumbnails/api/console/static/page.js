// Names come from Storage, so they reach the page only as text nodes, never as markup.

import { imageAt } from "./api.js";

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function showProblem(text) {
  Object.assign(byId("problem"), { textContent: text, hidden: !text });
}

export const versionOf = ({ thumbnail }) => `${thumbnail.resource_address} ${thumbnail.resource_identity}`;

// An <img> cannot send a token, so the bytes are fetched first.
export async function drawThumbnail(frame, entry) {
  const image = element("img", { alt: "", src: URL.createObjectURL(await imageAt(entry.thumbnail.resource_address)) });
  try {
    await image.decode();
    frame.replaceChildren(image);
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

// Runs `step` until the signal aborts. It slows down while `step` finds nothing new, and rests in a hidden tab.
export async function poll(signal, step, onError) {
  for (let waitMs = 500; !signal.aborted; waitMs = Math.min(waitMs * 1.5, 5000)) {
    try {
      if (await step()) waitMs = 500;
    } catch (error) {
      if (!signal.aborted) onError(error.message);
    }
    await new Promise((resolve) => setTimeout(resolve, waitMs));
    await new Promise(requestAnimationFrame);
  }
}
