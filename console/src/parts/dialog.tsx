// The one dialog that every action goes through, and the notice that follows it.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../api";
import { live } from "../live";
import { Callout } from "./basics";

export interface Field {
  name: string;
  label: string;
  value: string;
  hint?: string;
  options?: [value: string, label: string, hint: string][];
  /** Tidies what was typed, or throws to say what is wrong with it. */
  read?: (typed: string) => string;
}

export type Values = Record<string, string>;

/** Asked again at each pulse, so that it can say when bidders have confirmed. */
export type Outcome = () => { text: string; isPending?: boolean };

export interface Action {
  title: string;
  text?: string;
  verb: string;
  isDrastic?: boolean;
  fields?: Field[];
  /** Why these values deserve a second look, if they do. */
  warn?: (values: Values) => string | undefined;
  run: (values: Values) => Promise<Outcome>;
}

let asked: Action | undefined;
let outcome: Outcome | undefined;

export function ask(action: Action | undefined) {
  asked = action;
  live.onChange();
}

function tell(told: Outcome | undefined) {
  outcome = told;
  live.onChange();
}

function Input({ field, fault }: { field: Field; fault: string | undefined }) {
  const { name, label, value, hint, options } = field;
  if (options) {
    return (
      <fieldset aria-label={label}>
        {options.map(([option, title, meaning]) => (
          <label class="option">
            <input type="radio" name={name} value={option} defaultChecked={option === value} />
            <strong>{title}</strong>
            <span class="muted">{meaning}</span>
          </label>
        ))}
      </fieldset>
    );
  }
  return (
    <label class="field">
      {label}
      <input
        name={name}
        defaultValue={value}
        inputMode={field.read ? "decimal" : "text"}
        autocomplete="off"
        aria-invalid={!!fault}
      />
      {(fault ?? hint) && <small class={fault ? "fault" : ""}>{fault ?? hint}</small>}
    </label>
  );
}

function Dialog({ action }: { action: Action }) {
  const { title, text, verb, isDrastic, fields = [] } = action;
  const dialog = useRef<HTMLDialogElement>(null);
  const [faults, setFaults] = useState<Values>({});
  const [warning, setWarning] = useState<string>();
  const [failure, setFailure] = useState<string>();
  const [isBusy, setBusy] = useState(false);
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function submit(form: FormData) {
    const values: Values = {};
    const found: Values = {};
    for (const { name, read } of fields) {
      const typed = (form.get(name) as string).trim();
      try {
        values[name] = read ? read(typed) : typed;
      } catch (fault) {
        found[name] = messageOf(fault);
      }
    }
    setFaults(found);
    if (Object.keys(found).length > 0) return;
    const doubt = action.warn?.(values);
    if (doubt && !warning) return setWarning(doubt);
    setBusy(true);
    try {
      tell(await action.run(values));
      dialog.current?.close();
    } catch (fault) {
      setFailure(messageOf(fault));
      setBusy(false);
    }
  }

  return (
    <dialog ref={dialog} aria-label={title} onClose={() => ask(undefined)}>
      <form
        onInput={() => setWarning(undefined)}
        onSubmit={(event) => {
          event.preventDefault();
          void submit(new FormData(event.currentTarget));
        }}
      >
        <h2>{title}</h2>
        {text && <p class="muted">{text}</p>}
        {fields.map((field) => (
          <Input key={field.name} field={field} fault={faults[field.name]} />
        ))}
        <div role="alert">
          {warning && <Callout tone="warning">{warning}</Callout>}
          {failure && <Callout tone="critical">{failure}</Callout>}
        </div>
        <div class="actions">
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button class={isDrastic || warning ? "danger solid" : "primary"} disabled={isBusy}>
            {isBusy ? "Waiting…" : warning ? `${verb} anyway` : verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}

export function Overlays() {
  const told = outcome?.();
  useEffect(() => {
    if (!told || told.isPending) return;
    const timer = setTimeout(() => tell(undefined), 8000);
    return () => clearTimeout(timer);
  }, [outcome, told?.isPending]);
  return (
    <>
      {asked && <Dialog action={asked} />}
      <div role="status">
        {told && (
          <div class={`toast ${told.isPending ? "warning" : "good"}`}>
            <span>{told.text}</span>
            <button aria-label="Dismiss" onClick={() => tell(undefined)}>
              ×
            </button>
          </div>
        )}
      </div>
    </>
  );
}

export const Ask = (props: { action: () => Action; class?: string; children: string }) => (
  <button class={props.class} disabled={live.pulse?.observes} onClick={() => ask(props.action())}>
    {props.children}
  </button>
);
