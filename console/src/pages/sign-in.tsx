import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf, Refusal, signIn } from "../api";
import { connect } from "../live";

export function SignIn() {
  const input = useRef<HTMLInputElement>(null);
  const [failure, setFailure] = useState("");
  const [isBusy, setBusy] = useState(false);
  useLayoutEffect(() => input.current?.focus(), []);
  async function submit() {
    setBusy(true);
    try {
      await signIn(input.current?.value ?? "");
      await connect();
    } catch (fault) {
      const isWrong = fault instanceof Refusal && fault.status === 401;
      setFailure(isWrong ? "That is not the password." : messageOf(fault));
      input.current?.select();
    }
    setBusy(false);
  }
  return (
    <main class="gate">
      <form
        class="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          void submit();
        }}
      >
        <img src="/console/icon.svg" alt="" width="40" height="40" />
        <h1>Sign in to Crosstalk</h1>
        <label class="field">
          Password
          <input
            ref={input}
            type="password"
            autocomplete="current-password"
            required
            aria-invalid={!!failure}
          />
          <small role="alert" class={failure && "fault"}>
            {failure || "The one that the daemons were started with."}
          </small>
        </label>
        <button class="primary" disabled={isBusy}>
          Sign in
        </button>
      </form>
    </main>
  );
}

export const Refused = () => (
  <main class="gate">
    <div class="card stack">
      <h1>Not under this name</h1>
      <p>
        Without a password, the manager answers only to <code>localhost</code> or its IP address.
        Use one of those, or set <code>PASSWORD</code>. A proxy must pass the <code>Host</code>{" "}
        header on.
      </p>
    </div>
  </main>
);
