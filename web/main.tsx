import "./ui/tokens.css";
import "./ui/base.css";
import "./ui/controls.css";
import "./ui/surfaces.css";
import "./ui/states.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queries } from "./api/queries.ts";
import { Routes } from "./app/routes.tsx";
import { WalletPicker } from "./wallet/picker.tsx";

// The router announces each move to a new page. Going back keeps its place.
addEventListener("pushState", () => scrollTo(0, 0));

createRoot(document.getElementById("app") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <Routes />
      <WalletPicker />
    </QueryClientProvider>
  </StrictMode>,
);
