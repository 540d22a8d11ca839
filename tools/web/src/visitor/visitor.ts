// Lets a chat's page send and receive without loading again. The server renders all of it, so this
// only fetches the same page, and takes over the parts that have changed.
import { renderMarkdown } from "../lib/markdown";

const SHORTEST_PAUSE = 300;
const LONGEST_PAUSE = 10_000;
const UNREACHABLE = "The server could not be reached. Send your message again.";

const scroller = document.querySelector(".scroller");
const turns = document.getElementById("turns");
const trouble = document.getElementById("trouble");
const form = document.querySelector("form");

const turnsIn = (page: ParentNode) => [...page.querySelectorAll<HTMLElement>("[data-stamp]")];
const isAwaited = (turn: HTMLElement) => "awaited" in turn.dataset;
const tokenIn = (page: ParentNode) => page.querySelector<HTMLInputElement>("[name=_token]");

function format(turn: HTMLElement) {
  for (const text of turn.querySelectorAll("[data-markdown]")) {
    text.innerHTML = renderMarkdown(text.textContent);
    text.className = "markdown";
  }
  // What scrolls sideways must be within a keyboard's reach.
  for (const wide of turn.querySelectorAll<HTMLElement>("pre, table")) wide.tabIndex = 0;
}

function takeTurns(page: Document) {
  for (const turn of turnsIn(page)) {
    const shown = turnsIn(document).find((one) => one.dataset.stamp === turn.dataset.stamp);
    if (shown && (!isAwaited(shown) || isAwaited(turn))) continue;
    format(turn);
    const later = (one: HTMLElement) => Number(one.dataset.stamp) > Number(turn.dataset.stamp);
    if (shown) {
      // A screen reader then reads out the reply alone.
      shown.lastElementChild?.replaceWith(turn.lastElementChild ?? "");
      delete shown.dataset.awaited;
    } else turns?.insertBefore(turn, turnsIn(document).find(later) ?? null);
  }
}

function complain(text: string) {
  const alert = Object.assign(document.createElement("div"), { className: "alert", role: "alert" });
  alert.textContent = text;
  trouble?.replaceChildren(...(text ? [alert] : []));
}

async function load(address: string, request?: RequestInit) {
  const response = await fetch(address, request);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return { response, page, why: page.querySelector(".alert p")?.textContent };
}

let timer: number | undefined;

function awaitReplies(pause = SHORTEST_PAUSE) {
  clearTimeout(timer);
  const first = turnsIn(document).find(isAwaited)?.dataset.stamp;
  if (!first) return;
  const look = async () => {
    const loaded = await load(`${location.pathname}?from=${first}`).catch(() => null);
    if (loaded?.why && [401, 403, 404].includes(loaded.response.status)) {
      complain(loaded.why);
      return;
    }
    if (loaded?.response.ok) takeTurns(loaded.page);
    awaitReplies(Math.min(pause * 1.2, LONGEST_PAUSE));
  };
  timer = window.setTimeout(() => void look(), pause);
}

async function send(composer: HTMLFormElement) {
  const loaded = await load(composer.action, {
    method: "POST",
    body: new FormData(composer),
  }).catch(() => null);
  // Without a new token the old one stays, so a message that did arrive is not taken twice.
  const token = loaded && tokenIn(loaded.page);
  if (token) tokenIn(composer)?.replaceWith(token);
  if (!loaded?.response.ok) {
    complain(loaded?.why ?? UNREACHABLE);
    return;
  }
  complain("");
  for (const field of composer.querySelectorAll<HTMLInputElement>("textarea, [type=file]"))
    field.value = "";
  takeTurns(loaded.page);
  scroller?.scrollTo(0, 0);
  awaitReplies();
}

function enhance(composer: HTMLFormElement) {
  const text = composer.querySelector("textarea");
  const files = composer.querySelector<HTMLInputElement>("[type=file]");
  const button = composer.querySelector("button");
  if (!text || !files || !button) return;
  // What is typed or chosen during the sending would be erased with the message.
  const setBusy = (isBusy: boolean) => {
    text.readOnly = files.disabled = isBusy;
    button.textContent = isBusy ? "Sending…" : "Send";
  };
  composer.addEventListener("submit", (event) => {
    event.preventDefault();
    if (text.readOnly) return;
    void send(composer).finally(() => setBusy(false));
    setBusy(true);
  });
  // A phone's keyboard has no other key for a new line.
  const hasKeyboard = matchMedia("(pointer: fine)").matches;
  text.addEventListener("keydown", (event) => {
    if (!hasKeyboard || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    composer.requestSubmit();
  });
}

turnsIn(document).forEach(format);
if (form) enhance(form);
awaitReplies();
