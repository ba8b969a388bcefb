import { signInRequest } from "../api/session.ts";
import { SigningButton, type StartProps } from "./signing-button.tsx";
import { useSigning } from "./use-signing.ts";

export function SignInButton(look: Omit<StartProps, "onStart">) {
  const signing = useSigning<undefined>();
  return (
    <div className="stack tight">
      <SigningButton {...look} signing={signing} onStart={() => signing.start(signInRequest)} />
    </div>
  );
}
