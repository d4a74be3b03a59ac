// One file: its thumbnails and their specifications, or why it has none.

import { diagnosis, regenerate, thumbnailsOf } from "./api.js";
import { byId, drawThumbnail, element, poll, versionOf } from "./page.js";

let latest;

function card(entry) {
  const { width, height, ...rest } = entry.specification ?? {};
  const facts = {
    size: width && `${width} × ${height}`,
    ...Object.fromEntries(Object.entries(rest).sort()),
    created: entry.create_time && new Date(entry.create_time).toLocaleString(),
    address: entry.thumbnail.resource_address,
  };
  const rows = Object.entries(facts).filter(([, value]) => value !== undefined).flatMap(([name, value]) => [
    element("dt", {}, name.replaceAll("_", " ")),
    element("dd", {}, String(value)),
  ]);
  const frame = element("div", { className: "picture" });
  drawThumbnail(frame, entry).catch((error) => frame.replaceChildren(error.message));
  return element("li", {}, frame, element("dl", {}, ...rows));
}

export function showDetails(file, onClose) {
  latest?.abort();
  const watching = latest = new AbortController();
  const note = (text) => { if (!watching.signal.aborted) byId("note").textContent = text; };
  let shown, isRegenerating = false;

  async function refresh() {
    const entries = await thumbnailsOf(file.address);
    const versions = entries.map((entry) => `${versionOf(entry)} ${entry.create_time}`).join();
    if (watching.signal.aborted || versions === shown) return false;
    shown = versions;
    entries.sort((a, b) => a.specification?.width - b.specification?.width);
    byId("thumbnails").replaceChildren(...entries.map(card));
    note(isRegenerating ? "Regenerated." : "");
    if (!entries.length) {
      note("It has no thumbnail. Finding out why…");
      explain(() => !shown);
    }
    return true;
  }

  async function explain(isWanted) {
    const found = await diagnosis(file.address).catch((error) => ({ explanation: error.message }));
    if (isWanted(found.verdict)) note(found.explanation);
  }

  byId("regenerate").onclick = async () => {
    try {
      isRegenerating = true;
      note("Ordered. The new thumbnails appear here when they are made.");
      const { failed } = await regenerate(file.address);
      if (failed.length) return note(failed[0].error_message);
      // A worker tells nobody when it refuses a file, so we look for ourselves.
      if (!await refresh()) explain((verdict) => ["undecodable", "over_a_bound"].includes(verdict));
    } catch (error) {
      isRegenerating = false;
      note(error.message);
    }
  };
  byId("close").onclick = () => byId("details").close();
  byId("details").onclose = () => { if (!byId("details").open) { watching.abort(); onClose(); } };
  byId("regenerate").hidden = !file.is_eligible;
  byId("name").textContent = file.name;
  byId("address").textContent = file.address;
  byId("thumbnails").replaceChildren();
  note("");
  byId("details").showModal();
  poll(watching.signal, refresh, note);
}
