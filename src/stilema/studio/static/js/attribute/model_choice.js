// Choosing which model judges.
import { deleteWithUndo } from "../bin.js";
import { h, select } from "../dom.js";
import { iconButton } from "../icons.js";
import { go } from "../route.js";
import { toast } from "../toasts.js";
import { library } from "./library.js";

export function modelChoice(chosen, here) {
  const { models } = library.value;
  const options = models.map(({ name, label, origin, error }) => [name, origin === "collection" && !error ? label : `${label} (${error ? "damaged" : origin})`]);
  const choose = (name, control) => {
    const { error } = models.find((model) => model.name === name);
    if (error) {
      control.value = chosen.name;
      return toast(error, { trouble: true });
    }
    localStorage.model = name;
    go("attribute", { ...here, model: name });
  };
  return h("div.titled",
    h("label.inline", "Model", select("Model", options, chosen.name, choose)),
    chosen.origin === "file" && iconButton("bin", "Delete this model", () => deleteWithUndo(chosen.name, { path: `models/${chosen.name}` })));
}
