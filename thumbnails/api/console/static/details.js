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
      diagnosis(file.address).then((found) => found.explanation, (error) => error.message)
        .then((text) => shown || note(text));
    }
    return true;
  }

  byId("regenerate").onclick = async () => {
    try {
      isRegenerating = true;
      note("Ordered. The new thumbnails appear here when they are made.");
      const { failed } = await regenerate(file.address);
      if (failed.length) note(failed[0].error_message);
      await refresh();
    } catch (error) {
      isRegenerating = false;
      note(error.message);
    }
  };
  byId("close").onclick = () => byId("details").close();
  byId("details").onclose = () => { if (!byId("details").open) { watching.abort(); onClose(); } };
  byId("name").textContent = file.name;
  byId("address").textContent = file.address;
  byId("thumbnails").replaceChildren();
  note("");
  byId("details").showModal();
  poll(watching.signal, refresh, note);
}
