// Asking a server that may be slow, stopped, or restarted with other models.

import { byId } from "./dom.js";

const GONE = "The demo does not answer. Is “offlang demo” still running? This page keeps trying.";
// The status with which a restarted server refuses a page that lists the earlier models.
const OUTDATED = 409;
// In milliseconds. An idle page asks again, which is how it notices a restart.
const SLOW = 300;
const GIVE_UP = 10_000;
const TRAINING = 400;
const RETRY = 1000;
const IDLE = 3000;

// Keeps asking `question()`, and hands what comes back to the functions whose names start with
// "on". Returns the function to call when the question has changed.
export function connect({ isPaused, question, onTraining, onCatalogue, onAnswer, onProblem }) {
  let hasCatalogue = false;
  let isAsking = false;
  let hasChanged = false;
  let lastExchange = null;
  let nextTry = null;

  // One request at a time: answers cannot overtake each other, and fast typing builds no queue.
  async function keepAsking() {
    if (isAsking) return;
    isAsking = true;
    clearTimeout(nextTry);
    let pause;
    do {
      hasChanged = false;
      pause = isPaused() ? RETRY : await ask();
      // Each answer ends a wait, even if the question has moved on, as it does under a held key.
      markIdle();
      if (hasChanged) markBusy();
    } while (hasChanged);
    isAsking = false;
    nextTry = setTimeout(keepAsking, pause);
  }

  // Asks once, and returns how long to wait before asking again.
  async function ask() {
    let asked, reply;
    try {
      if (!hasCatalogue) {
        const progress = await request("/progress");
        if (progress.body.is_training) {
          onTraining(progress.body);
          return TRAINING;
        }
        const catalogue = await request("/models");
        onCatalogue(catalogue.body);
        hasCatalogue = true;
      }
      asked = question();
      reply = await post("/analyse", asked);
    } catch {
      // Whatever answers next may be a new start, still in training.
      hasCatalogue = false;
      lastExchange = null;
      onProblem(GONE);
      return RETRY;
    }
    if (reply.status === OUTDATED) {
      hasCatalogue = false;
      lastExchange = null;
      refresh();
      return RETRY;
    }
    handOver(asked, reply.body);
    return reply.body.second?.is_training ? TRAINING : IDLE;
  }

  function handOver(asked, answer) {
    // Drawing the same answer again would lose the reader's selection.
    // The present model is left out, since it only repeats the last answer.
    const exchange = JSON.stringify([{ ...asked, present: null }, answer]);
    if (exchange === lastExchange) return;
    lastExchange = exchange;
    if (answer.error) onProblem(answer.error);
    else onAnswer(answer, asked);
  }

  function refresh() {
    hasChanged = true;
    markBusy();
    keepAsking();
  }

  return refresh;
}

let slowTimer = null;

// The page says that it is waiting only if the answer is slow, so that it does not flicker.
function markBusy() {
  byId("main").ariaBusy = true;
  slowTimer ??= setTimeout(() => byId("main").classList.add("waiting"), SLOW);
}

function markIdle() {
  clearTimeout(slowTimer);
  slowTimer = null;
  byId("main").ariaBusy = false;
  byId("main").classList.remove("waiting");
}

function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body) });
}

// Throws if the reply is not JSON: whatever else may have taken the port is no demo.
async function request(path, options) {
  const response = await fetch(path, { ...options, signal: AbortSignal.timeout(GIVE_UP) });
  return { status: response.status, body: await response.json() };
}
