import { useMutation } from "@tanstack/react-query";
import { Fragment, type ReactNode } from "react";
import { type Session, signIn, useSession } from "../api/session.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Empty, ErrorNotice } from "../ui/states.tsx";

/** Shows its children to a signed-in wallet, and asks anyone else to sign in. */
export function SignedIn({ children }: { children: (session: Session) => ReactNode }) {
  const session = useSession();
  return session ? <Fragment key={session.token}>{children(session)}</Fragment> : <SignIn />;
}

function SignIn() {
  const signing = useMutation({ mutationFn: signIn });
  return (
    <Card>
      <Empty
        title="Sign in with your wallet"
        action={
          <Button variant="primary" busy={signing.isPending} onClick={() => signing.mutate()}>
            Sign in
          </Button>
        }
      >
        Your wallet signs a short message to show that it is yours. This is free, and moves no
        money.
      </Empty>
      <ErrorNotice error={signing.error} />
    </Card>
  );
}
