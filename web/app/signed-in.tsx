import { Fragment, type ReactNode } from "react";
import { type Session, useSession } from "../api/session.ts";
import { Card } from "../ui/card.tsx";
import { Empty } from "../ui/states.tsx";
import { SignInButton } from "../wallet/sign-in-button.tsx";

/** Shows its children to a signed-in wallet, and asks anyone else to sign in. */
export function SignedIn({ children }: { children: (session: Session) => ReactNode }) {
  const session = useSession();
  return session ? <Fragment key={session.token}>{children(session)}</Fragment> : <SignIn />;
}

function SignIn() {
  return (
    <Card>
      <Empty
        title="Sign in with your wallet"
        action={<SignInButton variant="primary">Sign in</SignInButton>}
      >
        Your wallet signs a short message to show that it is yours. This is free, and moves no
        money.
      </Empty>
    </Card>
  );
}
