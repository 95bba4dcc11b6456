import { useEffect, useState } from "preact/hooks";
import { useChatContext } from "../chat/ChatContext";
import type { Action } from "../transport/RpcChannel";

/** Sends `query` to Python and returns [result, error message]. Resends when `query` or `version` changes. */
export function useQuery<Result>(query: Action, version = 0): [Result | null, string] {
  const { query: ask } = useChatContext();
  const [outcome, setOutcome] = useState<[Result | null, string]>([null, ""]);
  useEffect(() => {
    let isCurrent = true;
    ask?.<Result>(query).then(
      (result) => isCurrent && setOutcome([result, ""]),
      (error: Error) => isCurrent && setOutcome([null, error.message]),
    );
    return () => {
      isCurrent = false;
    };
  }, [JSON.stringify(query), version]);
  return outcome;
}
