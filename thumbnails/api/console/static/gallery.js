// One page of one folder. Tiles stay in place as the page is refreshed, so the keyboard's focus does too.

import { folderPage, thumbnailsOf } from "./api.js";
import { showDetails } from "./details.js";
import { byId, drawThumbnail, element, poll, showProblem, versionOf } from "./page.js";

const TILE_PIXELS = 200 * devicePixelRatio;
const FULL_REFRESH_MS = 15000;
const linkTo = (query) => `#${new URLSearchParams(query)}`;
const label = (name) => element("span", { className: "name", title: name }, name);

function folderItem({ address, name }) {
  return element("li", {}, element("a", { href: linkTo({ folder: address }) }, label(name)));
}

class Tile {
  constructor(file) {
    this.file = file;
    this.frame = element("span", { className: "picture" }, file.is_eligible ? "…" : "No preview");
    const onclick = () => showDetails(file, () => this.refresh());
    this.item = element("li", {}, element("button", { onclick }, this.frame, label(file.name)));
    this.checkedAt = -Infinity;
  }

  get isDue() {
    return (this.file.is_eligible && !this.version) || performance.now() - this.checkedAt > FULL_REFRESH_MS;
  }

  // True if the picture changed.
  async refresh() {
    this.checkedAt = performance.now();
    try {
      const entry = bestFit(await thumbnailsOf(this.file.address));
      const version = entry && versionOf(entry);
      if (!entry && this.file.is_eligible) this.frame.replaceChildren("No thumbnail yet");
      if (entry && version !== this.version) await drawThumbnail(this.frame, entry);
      const hasChanged = version !== this.version;
      this.version = version;
      return hasChanged;
    } catch (error) {
      this.version = undefined;
      this.frame.replaceChildren(element("span", { title: error.message }, "Cannot be shown"));
      return false;
    }
  }
}

// The smallest thumbnail that fills a tile, or else the largest.
function bestFit(entries) {
  const side = (entry) => Number(entry.specification?.width) || 0;
  const bySize = entries.toSorted((a, b) => side(a) - side(b));
  return bySize.find((entry) => side(entry) >= TILE_PIXELS) ?? bySize.at(-1);
}

function arrange(list, items) {
  const wanted = new Set(items);
  for (const item of [...list.children]) if (!wanted.has(item)) item.remove();
  items.forEach((item, index) => list.children[index] === item || list.insertBefore(item, list.children[index]));
}

function showPaging(query, page) {
  const shown = [...page.folders, ...page.files];
  const range = `${(page.offset + 1).toLocaleString()}–${(page.offset + shown.length).toLocaleString()}`;
  const count = shown.length ? `${range} of ${page.total.toLocaleString()}` : "Nothing here";
  if (byId("count").textContent !== count) byId("count").textContent = count;
  const turn = (id, isPossible, cursor) => Object.assign(byId(id), {
    disabled: !isPossible,
    hidden: page.total === shown.length,
    onclick: () => { location.hash = linkTo({ folder: query.address, ...cursor }); },
  });
  turn("previous", page.offset > 0, shown.length ? { before: shown[0].address } : {});
  turn("next", page.offset + shown.length < page.total, { after: shown.at(-1)?.address });
}

function begin(title, trail) {
  byId("trail").replaceChildren(...trail.map(({ address, name }) => element("a", { href: linkTo({ folder: address }) }, name)));
  byId("title").textContent = title;
  byId("gallery").hidden = false;
  document.title = `${title} – Thumbnails`;
}

function clear() {
  for (const id of ["folders", "files", "count"]) byId(id).replaceChildren();
}

export function showRoots(roots) {
  clear();
  begin("Watched folders", []);
  byId("folders").append(...roots.map(folderItem));
  byId("previous").hidden = byId("next").hidden = true;
  if (!roots.length) showProblem("This token can read none of the watched folders.");
}

export function showFolder(query, signal) {
  let folders = new Map(), tiles = new Map(), listAgainAt = 0, isFirst = true;

  async function list() {
    const startedAt = performance.now();
    const page = await folderPage(query);
    if (signal.aborted) return;
    // Storage lists the whole folder for each page, so a large one is asked less often.
    listAgainAt = performance.now() + Math.max(2000, 50 * (performance.now() - startedAt));
    folders = new Map(page.folders.map((each) => [each.address, folders.get(each.address) ?? folderItem(each)]));
    tiles = new Map(page.files.map((each) => [each.address, tiles.get(each.address) ?? new Tile(each)]));
    arrange(byId("folders"), [...folders.values()]);
    arrange(byId("files"), [...tiles.values()].map((tile) => tile.item));
    showPaging(query, page);
    showProblem("");
    if (isFirst) {
      begin(page.trail.at(-1).name, page.trail);
      if (document.activeElement === document.body || document.activeElement.disabled) byId("title").focus();
    }
    isFirst = false;
  }

  clear();
  poll(signal, async () => {
    if (performance.now() >= listAgainAt) await list();
    const due = signal.aborted ? [] : [...tiles.values()].filter((tile) => tile.isDue);
    return (await Promise.all(due.map((tile) => tile.refresh()))).some(Boolean);
  }, showProblem);
}

// Arrow keys move between tiles; Tab and Enter work as everywhere.
byId("files").addEventListener("keydown", (event) => {
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  const columns = getComputedStyle(event.currentTarget).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  buttons[buttons.indexOf(event.target) + step]?.focus();
  event.preventDefault();
});
