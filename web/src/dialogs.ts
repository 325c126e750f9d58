// Questions and messages that lie over the page.

import { button, element, withCode, type Child } from "./dom";

/** Shows `content` until `close` is called or the user leaves, and resolves to what `close` was given. */
export function dialog<T>(title: string, content: (close: (result?: T) => void) => Child[]): Promise<T | undefined> {
  return new Promise((resolve) => {
    const box = element("dialog", { "aria-label": title });
    let chosen: T | undefined;
    const close = (result?: T): void => {
      chosen = result;
      box.close();
    };
    const body = element("div", { class: "dialog-body" }, ...content(close));
    box.append(
      element("h2", {}, title),
      body,
      button("×", () => close(), { class: "close", "aria-label": "Close" }),
    );
    box.addEventListener("close", () => {
      box.remove();
      resolve(chosen);
    });
    document.body.append(box);
    box.showModal();
  });
}

/** The first of the `choices` is the safe one. */
export function choose<T extends string>(title: string, text: string, choices: T[]): Promise<T | undefined> {
  return dialog<T>(title, (close) => [
    element("p", {}, text),
    element(
      "div",
      { class: "actions" },
      ...choices.map((choice, index) => button(choice, () => close(choice), { class: index === 0 ? "primary" : "" })),
    ),
  ]);
}

/** Asks for a text, until it is one that `fault` finds nothing wrong with. */
export function askText(title: string, initial: string, fault: (text: string) => string): Promise<string | undefined> {
  return dialog<string>(title, (close) => {
    const input = element("input", { value: initial, "aria-label": title, autocapitalize: "off", spellcheck: "false" });
    const form = element("form", { class: "actions" }, input, element("button", { class: "primary" }, "OK"));
    input.addEventListener("input", () => input.setCustomValidity(""));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      input.setCustomValidity(fault(input.value.trim()));
      if (input.reportValidity()) close(input.value.trim());
    });
    return [form];
  });
}

export async function tell(title: string, message: string): Promise<void> {
  await dialog(title, () => [element("p", {}, ...withCode(message))]);
}
