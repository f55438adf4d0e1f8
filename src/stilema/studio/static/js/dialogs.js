// Questions that hold the page until they are answered.
import { button, h } from "./dom.js";

/** `choices` are labels, the usual one last. Gives the label chosen, or "" if there is none. */
export function ask(title, content, choices, { dismiss = "Cancel" } = {}) {
  const buttons = choices.map((label, index) => h("button", { value: label, class: index === choices.length - 1 && "primary" }, label));
  const dialog = h("dialog.question", { "aria-label": title });
  const answer = (event) => {
    event.preventDefault();
    dialog.close(event.submitter.value);
  };
  // A form would take its first button.
  const onkeydown = (event) => {
    if (event.key !== "Enter" || !event.target.matches("input")) return;
    event.preventDefault();
    if (!event.repeat && !event.isComposing) buttons.at(-1).click();
  };
  const actions = h("div.actions", button(dismiss, () => dialog.close()), buttons);
  dialog.append(h("form", { onsubmit: answer, onkeydown }, h("h2", title), content, actions));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
  });
}

export async function askName(title, label, suggestion = "", action = "Create") {
  const field = h("input", { type: "text", value: suggestion, required: true, maxlength: 100 });
  const answer = ask(title, h("label.field", label, field), [action]);
  field.select();
  return (await answer) && field.value;
}
