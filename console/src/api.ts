// The token is kept in localStorage, which unlike a cookie is not shared with the host's other
// ports, and is never sent along with another site's request.
const tokenKey = "crosstalk-token";

export const token = () => localStorage.getItem(tokenKey);

export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export async function request(path: string, method = "GET", body?: string): Promise<Response> {
  // Without a Bearer, a refusal would bring up the browser's own dialog.
  const headers = { Authorization: `Bearer ${token() ?? ""}` };
  const signal = AbortSignal.timeout(path.startsWith("/report") ? 120_000 : 15_000);
  const response = await fetch(path, { method, headers, body, signal }).catch(() => {
    throw new Refusal("The manager did not answer.", 0);
  });
  if (response.ok) return response;
  const reply = (await response.json().catch(() => ({}))) as { message?: string };
  throw new Refusal(reply.message ?? `The answer was ${response.status}.`, response.status);
}

export const json = async <Reply>(...given: Parameters<typeof request>) =>
  (await (await request(...given)).json()) as Reply;

export interface Reply {
  error: boolean;
  message?: string;
  timestamp: number;
  effect?: string;
  refreshList?: unknown[];
}

export async function command(type: string, members: Record<string, string | null> = {}) {
  const body = JSON.stringify({ type, username: "console", ...members });
  const reply = await json<Reply>("/api", "POST", body);
  if (reply.error) throw new Refusal(reply.message ?? "The command failed.", 200);
  return reply;
}

export async function signIn(password: string) {
  const body = JSON.stringify({ password });
  localStorage.setItem(
    tokenKey,
    (await json<{ token: string }>("/console/sign-in", "POST", body)).token,
  );
}

export async function signOut() {
  await request("/console/sign-out", "POST").catch(() => undefined);
  localStorage.removeItem(tokenKey);
  location.reload();
}

export const messageOf = (fault: unknown) =>
  fault instanceof Error ? fault.message : String(fault);
