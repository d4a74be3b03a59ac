// Every request carries the viewer's token. Paths are relative, so that a proxy may add a prefix.

export const session = {
  get token() { return sessionStorage.getItem("token"); },
  set token(value) { value ? sessionStorage.setItem("token", value) : sessionStorage.removeItem("token"); },
};

async function request(path, query = {}, options = {}) {
  const headers = { Authorization: `Bearer ${session.token}`, ...options.headers };
  const response = await fetch(`${path}?${new URLSearchParams(query)}`, { ...options, headers });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("token-refused"));
  const body = await response.json().catch(() => ({}));
  throw new Error(body.error_message ?? `The service answered ${response.status}.`);
}

const json = async (...parts) => (await request(...parts)).json();

export const overview = () => json("console/api/overview");
export const folderPage = (query) => json("console/api/folder", query);
export const diagnosis = (address) => json("console/api/diagnosis", { address });
export const imageAt = async (address) => (await request("console/api/image", { address })).blob();

export async function thumbnailsOf(address) {
  return (await json("v1alpha/thumbnails", { association_target_resource_address: address })).thumbnails;
}

export function regenerate(address) {
  const body = JSON.stringify({ resource_address: address });
  return json("v1alpha/thumbnails", {}, { method: "POST", headers: { "Content-Type": "application/json" }, body });
}
