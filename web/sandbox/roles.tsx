import { useMutation } from "@tanstack/react-query";
import { Link, useLocation } from "wouter";
import { adminToken } from "../admin/operator.ts";
import { answer, api, session } from "../api/client.ts";
import { signOut } from "../api/session.ts";
import { savedStore, useStore } from "../app/store.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import { connection } from "../wallet/connection.ts";

/** The visitor's own test wallet, put aside while it holds the demo creator's key. */
const putAside = savedStore<{ secret?: string }>("own-test-wallet");

const testSecret = async () => (await import("../wallet/test-wallet.ts")).testSecret;

/** Each answers where to go. */
const ROLES = {
  async creator() {
    const { token, address, secret } = await answer(api.POST("/api/v1/sandbox/creator"));
    const key = await testSecret();
    putAside.set(putAside.get() ?? { secret: key.get() });
    key.set(secret);
    connection.set({ walletId: "test", address });
    session.set({ token, address });
    return "/dashboard";
  },
  async operator() {
    adminToken.set((await answer(api.POST("/api/v1/sandbox/operator"))).token);
    return "/admin";
  },
  async visitor() {
    (await testSecret()).set(putAside.get()?.secret);
    putAside.set(undefined);
    signOut();
    return "/demo";
  },
};

type Role = keyof typeof ROLES;

export function RolesCard() {
  const [, navigate] = useLocation();
  const isCreator = useStore(putAside) !== undefined;
  const becoming = useMutation({
    mutationFn: (role: Role) => ROLES[role](),
    onSuccess: (path) => navigate(path),
  });
  const press = (role: Role) => ({
    busy: becoming.isPending && becoming.variables === role,
    onClick: () => becoming.mutate(role),
  });
  return (
    <Card
      title="Look around"
      lead={
        <>
          The demo creator has weeks of tips, two members and a collaborator. Anyone can tip on{" "}
          <Link href="/demo">their page</Link> with the test wallet.
        </>
      }
    >
      <div className="row">
        <Button variant="primary" {...press("creator")}>
          Sign in as the demo creator
        </Button>
        <Button {...press("operator")}>Sign in as the operator</Button>
        {isCreator && <Button {...press("visitor")}>Go back to my own wallet</Button>}
      </div>
      <ErrorNotice error={becoming.error} />
    </Card>
  );
}
