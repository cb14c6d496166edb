// Requests to the server. The CSRF token is read afresh each time, since logging in again in any tab changes it.

const PATIENCE_MS = 60_000;

export const csrfToken = () => document.cookie.match(/(?:^|; )textsift_csrf=([^;]*)/)?.[1] ?? "";

// The reply, or null if none came.
export function request(url, options = {}) {
  const headers = { "X-CSRFToken": csrfToken() };
  return fetch(url, { headers, signal: AbortSignal.timeout(PATIENCE_MS), ...options }).catch(() => null);
}

// Posts a form with its files, and resolves with the finished request. Unlike fetch, it can tell the share that is sent.
export function postFiles(url, body, onProgress) {
  return new Promise((resolve) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", url);
    sending.responseType = "json";
    sending.setRequestHeader("X-CSRFToken", csrfToken());
    sending.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    sending.onloadend = () => resolve(sending);
    sending.send(body);
  });
}

// The reply's JSON. If the server could not deal with the request at all, `trouble` says why, and it may be sent again.
export async function ask(url, options) {
  const reply = await request(url, options);
  if (!reply) return { trouble: "The server did not answer." };
  const content = await reply.json().catch(() => null);
  if (reply.status >= 500) return { trouble: content?.error ?? "The server could not finish it." };
  if (reply.status === 404 && !content)
    return { error: "It has been deleted, or you are no longer in this team.", isGone: true };
  return content ?? { trouble: "You are logged out, or your role no longer allows it. Log in again in another tab." };
}

// Resolves when it is time for the next try: after a wait that grows, or as soon as the connection is back or someone asks.
export function timeToRetry(tries) {
  return new Promise((resolve) => {
    const over = new AbortController();
    const go = () => {
      over.abort();
      resolve(undefined);
    };
    setTimeout(go, Math.min(1000 * 2 ** tries, 15_000));
    for (const type of ["online", "reconnected", "retry-now"]) addEventListener(type, go, over);
  });
}
