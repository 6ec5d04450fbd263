// Asking a server that may be slow, stopped, or restarted with other models.

import { byId } from "./dom.js";

const GONE = "The demo does not answer. Is “offlang demo” still running? This page keeps trying.";
// In milliseconds. An idle page asks again, which is how it notices a restart.
const SLOW = 300;
const GIVE_UP = 10_000;
const RETRY = 1000;
const IDLE = 3000;

// Returns the function to call when the question has changed.
export function connect({ isPaused, question, onCatalogue, onAnswer, onProblem }) {
  let hasCatalogue = false;
  let isAsking = false;
  let hasChanged = false;
  let lastReply = null;
  let nextTry = null;
  let waiting = null;

  // One request at a time: answers cannot overtake each other, and fast typing builds no queue.
  async function keepAsking() {
    if (isAsking) return;
    isAsking = true;
    clearTimeout(nextTry);
    let pause;
    do {
      hasChanged = false;
      pause = isPaused() ? RETRY : await ask();
    } while (hasChanged);
    isAsking = false;
    clearTimeout(waiting);
    waiting = null;
    byId("main").ariaBusy = false;
    byId("main").classList.remove("waiting");
    nextTry = setTimeout(keepAsking, pause);
  }

  // Returns how long to wait before asking again.
  async function ask() {
    let asked, status, reply;
    try {
      if (!hasCatalogue) {
        onCatalogue(JSON.parse((await request("/models")).reply));
        hasCatalogue = true;
      }
      asked = question();
      ({ status, reply } = await request("/analyse", asked));
    } catch {
      lastReply = null;
      onProblem(GONE);
      return RETRY;
    }
    if (status === 409) {
      hasCatalogue = false;
      lastReply = null;
      refresh();
      return RETRY;
    }
    const answer = JSON.parse(reply);
    // Drawing the same answer again would lose the reader's selection.
    const seen = JSON.stringify(asked) + reply;
    if (seen !== lastReply) answer.error ? onProblem(answer.error) : onAnswer(answer, asked);
    lastReply = seen;
    return answer.second?.is_training ? RETRY : IDLE;
  }

  function refresh() {
    hasChanged = true;
    byId("main").ariaBusy = true;
    waiting ??= setTimeout(() => byId("main").classList.add("waiting"), SLOW);
    keepAsking();
  }

  return refresh;
}

async function request(path, body) {
  const post = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(path, { ...post, signal: AbortSignal.timeout(GIVE_UP) });
  // Whatever else may have taken the port is no demo.
  if (!response.headers.get("Content-Type")?.includes("json")) throw new TypeError("not JSON");
  return { status: response.status, reply: await response.text() };
}
