// Signing in, and which view the address bar asks for. Its fragment never reaches a server or a log.

import { overview, session } from "./api.js";
import { showFolder, showRoots } from "./gallery.js";
import { byId, showProblem } from "./page.js";

let view = new AbortController();

async function route() {
  view.abort();
  const { signal } = view = new AbortController();
  const { token, folder, ...cursor } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (token) {
    session.token = token;
    history.replaceState(null, "", location.pathname);
  }
  showProblem("");
  byId("details").close();
  byId("sign-in").hidden = Boolean(session.token);
  byId("sign-out").hidden = !session.token;
  if (!session.token) {
    byId("gallery").hidden = byId("flower").hidden = true;
    byId("trail").replaceChildren();
    return byId("token").focus();
  }
  try {
    if (folder) showFolder({ address: folder, ...cursor }, signal);
    const { roots, flower_url: flowerUrl } = await overview();
    if (signal.aborted) return;
    Object.assign(byId("flower"), { href: flowerUrl ?? "", hidden: !flowerUrl });
    if (!folder) roots.length === 1 ? showFolder({ address: roots[0].address }, signal) : showRoots(roots);
  } catch (error) {
    if (!signal.aborted) showProblem(error.message);
  }
}

function signInWith(token) {
  session.token = token;
  byId("token").value = "";
  route();
}

byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  signInWith(byId("token").value.trim());
};
byId("sign-out").onclick = () => signInWith(null);
addEventListener("token-refused", () => {
  signInWith(null);
  showProblem("Storage refused that token. It may have expired.");
});
addEventListener("hashchange", route);
route();
