import type { ComponentChildren, InputHTMLAttributes } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";

import { t } from "../lib/language.ts";
import type { Action } from "../lib/load.ts";
import { Icon, type IconName } from "./icon.tsx";
import { Trouble } from "./notices.tsx";

interface ButtonProps {
  look?: "primary" | "quiet" | "danger";
  icon?: IconName;
  /** Unlike a disabled button, a busy one keeps the keyboard's focus. */
  busy?: boolean;
  /** Without it, the button submits its form. */
  onClick?: () => void;
  children: ComponentChildren;
}

export function Button({ look, icon, busy, onClick, children }: ButtonProps) {
  return (
    <button class={`button ${look ?? ""}`} type={onClick ? "button" : "submit"} aria-disabled={busy} onClick={onClick}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function Form(props: { action: Action; submit: () => Promise<unknown>; children: ComponentChildren }) {
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        props.action.run(props.submit);
      }}
    >
      {props.children}
    </form>
  );
}

/** A form's last lines: what went wrong, and its buttons. In a sheet they stay in sight together. */
export function Footer({ action, children }: { action: Action; children: ComponentChildren }) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (action.error) box.current?.scrollIntoView({ block: "nearest" });
  }, [action.error]);
  return (
    <div class="footer stack" ref={box}>
      <Trouble error={action.error} />
      <div class="actions">{children}</div>
    </div>
  );
}

interface FieldProps<T> {
  label: string;
  value: T;
  onChange: (value: T) => void;
}

type InputProps = FieldProps<string> & { type?: "date" } & Pick<
    InputHTMLAttributes,
    "placeholder" | "required" | "autofocus" | "autocapitalize"
  >;

export function Input({ label, onChange, type, ...rest }: InputProps) {
  const box = useRef<HTMLInputElement>(null);
  // A browser honours `autofocus` only as a page or a dialog opens.
  useLayoutEffect(() => {
    if (rest.autofocus) box.current?.focus();
  }, []);
  return (
    <label class="field">
      <span>{label}</span>
      <input
        {...(type ? { type } : { type: "text" as const })}
        ref={box}
        autocomplete="off"
        {...rest}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </label>
  );
}

export function TextArea(props: FieldProps<string> & { placeholder?: string; autofocus?: boolean }) {
  const { label, onChange, ...rest } = props;
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <textarea id={id} rows={5} required {...rest} onInput={(event) => onChange(event.currentTarget.value)} />
    </div>
  );
}

export type Options<T> = (readonly [value: T, name: string])[];

export function optionsOf<T extends string>(values: readonly T[], name: (value: T) => string): Options<T> {
  return values.map((value) => [value, name(value)]);
}

/** As a `filter`, it is a chip whose label only a screen reader gives. */
export function Select<T extends string>(props: FieldProps<T> & { options: Options<T>; filter?: boolean }) {
  const { label, value, onChange, options, filter } = props;
  const id = useId();
  const all: Options<T> = options.some(([one]) => one === value) ? options : [...options, [value, value]];
  return (
    <div class={filter ? `filter ${value && "on"}` : "field"}>
      <label for={id} class={filter ? "unseen" : undefined}>
        {label}
      </label>
      <select id={id} value={value} onChange={(event) => onChange(event.currentTarget.value as T)}>
        {all.map(([one, name]) => (
          <option key={one} value={one}>
            {name}
          </option>
        ))}
      </select>
    </div>
  );
}

export function Switch({ label, detail, value, onChange }: FieldProps<boolean> & { detail: string }) {
  return (
    <label class="row">
      <span class="grow">
        <strong>{label}</strong>
        <small>{detail}</small>
      </span>
      <input type="checkbox" role="switch" checked={value} onChange={() => onChange(!value)} />
    </label>
  );
}

/**
 * Text to be taken elsewhere. Where the browser keeps its clipboard from the page, one tap selects it all. A `compact`
 * one shows its label, and has a small button at its side.
 */
export function Copyable({ label, text, compact }: { label: string; text: string; compact?: boolean }) {
  const [copied, setCopied] = useState("");
  const isCopied = copied === text;
  const copy = () => void navigator.clipboard.writeText(text).then(() => setCopied(text));
  const icon = isCopied ? "check" : "copy";
  const box = (
    <textarea
      class="code"
      aria-label={label}
      readonly
      rows={compact ? 3 : text.includes("\n") ? 9 : 4}
      value={text}
      onFocus={(event) => event.currentTarget.select()}
    />
  );
  if (compact) {
    return (
      <div class="field">
        <span aria-hidden="true">{label}</span>
        <div class="copyable">
          {box}
          {isSecureContext && (
            <button
              class="round"
              type="button"
              aria-label={isCopied ? t("Copied", "已复制") : t(`Copy: ${label}`, `复制${label}`)}
              onClick={copy}
            >
              <Icon name={icon} />
            </button>
          )}
        </div>
      </div>
    );
  }
  return (
    <>
      {box}
      {isSecureContext && (
        <Button look="primary" icon={icon} onClick={copy}>
          <span aria-live="polite">{isCopied ? t("Copied", "已复制") : t("Copy", "复制")}</span>
        </Button>
      )}
    </>
  );
}
