import type { ComponentType, FunctionComponent } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button } from "./Button";
import { Loading, Notice } from "./Notice";

/** A component whose code, with its libraries, is fetched when it is first shown. */
export function lazily<P extends object>(
  load: () => Promise<ComponentType<P>>,
): FunctionComponent<P> {
  let Real: ComponentType<P> | undefined;
  return function Lazy(props) {
    const [state, setState] = useState("loading");
    useEffect(() => {
      load().then(
        (component) => {
          Real = component;
          setState("loaded");
        },
        () => setState("failed"),
      );
    }, []);
    if (Real) return <Real {...props} />;
    if (state !== "failed") return <Loading />;
    return (
      <Notice tone="bad" actions={<Button onClick={() => location.reload()}>Reload</Button>}>
        This part could not be loaded. The server may be away, or may have been upgraded.
      </Notice>
    );
  };
}
