// The bar that tells of saving: the last action's outcome, and each failure until it is dealt with.

const [status, failures] = ["saved", "unsaved"].map((id) => document.getElementById(id));
const [message, close] = [status.querySelector("[role=status]"), document.getElementById("saved-close")];

export function fromTemplate(id) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById(id));
  return /** @type {HTMLElement} */ (template.content.firstElementChild.cloneNode(true));
}

export function say(text) {
  Object.assign(message, { textContent: text, title: text });
  close.hidden = !text;
}

export const sayDiscarded = (text) => say(`Discarded: “${text}”`);

// `buttons` are the values of those to offer. `choice` resolves with the one that is pressed, unless that is Retry.
export function showFailure(text, buttons = ["dismiss"]) {
  const row = fromTemplate("failure");
  const tell = (news) => {
    row.querySelector("p").textContent = news;
  };
  for (const button of row.querySelectorAll("button")) if (!buttons.includes(button.value)) button.remove();
  tell(text);
  failures.append(row);
  const choice = new Promise((resolve) =>
    row.addEventListener("click", ({ target }) => {
      if (!(target instanceof HTMLButtonElement)) return;
      if (target.value === "retry") return dispatchEvent(new Event("retry-now"));
      row.remove();
      resolve(target.value);
    }),
  );
  return { tell, choice, remove: () => row.remove() };
}

export const retryButton = () => failures.querySelector("[value=retry]");

close.addEventListener("click", () => say(""));
