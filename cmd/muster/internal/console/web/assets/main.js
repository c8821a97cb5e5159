// Opens the page that the address names.

import { Failure } from "./api.js";
import { openDirectory } from "./directory.js";
import { byId } from "./dom.js";
import { acceptFiles, openChooser } from "./files.js";
import { openLobby } from "./lobby.js";
import { pause } from "./pacing.js";
import { learnRole, startSignIn } from "./role.js";
import { currentRoute } from "./route.js";
import { showAlert, showFailure, showLoading } from "./shell.js";

const RETRY_MS = 2000;

let page = new AbortController();

async function navigate() {
  page.abort();
  page = new AbortController();
  const { signal } = page;
  const route = currentRoute();
  showAlert("");
  showLoading("Loading…");
  try {
    await learnRole();
    if (signal.aborted) return;
    if (route.lobby) await openLobby({ ...route, lobby: route.lobby }, signal);
    else if (route.file) await openChooser(route.file, signal);
    else await openDirectory(signal);
  } catch (error) {
    if (signal.aborted) return;
    const failure = Failure.from(error);
    showFailure(failure);
    if (!failure.passing || failure.code === "unauthenticated") return;
    await pause(RETRY_MS, signal);
    if (!signal.aborted) navigate();
  }
}

byId("alert-close").onclick = () => showAlert("");
addEventListener("hashchange", navigate);
startSignIn(navigate);
acceptFiles();
navigate();
