// When a key is a command, and when it is text.

export const isTextField = (element) => element.matches("select, input:not([type=checkbox])");

export const isShortcut = (event) =>
  !event.ctrlKey &&
  !event.metaKey &&
  !event.altKey &&
  !event.isComposing &&
  !isTextField(event.target) &&
  !event.target.closest("dialog, #conflict");

// Whatever Caps Lock says.
export const keyOf = (event) => event.key?.toLowerCase();
