import { render } from "preact";
import { applyTheme, savedTheme } from "./lib/theme";
import { App } from "./shell/App";

applyTheme(savedTheme());
const root = document.getElementById("app");
if (root) render(<App />, root);
