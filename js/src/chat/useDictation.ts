import { useEffect, useState } from "preact/hooks";
import type { Outbox } from "./Outbox";

/** The subset of the Web Speech API in use. TypeScript's DOM library does not declare it. */
interface Recognition {
  lang: string;
  continuous: boolean;
  interimResults: boolean;
  onresult: ((event: { results: SpeechRecognitionResultList }) => void) | null;
  onerror: ((event: { error: string }) => void) | null;
  onend: (() => void) | null;
  start(): void;
  stop(): void;
  abort(): void;
}
type SpeechGlobals = Partial<Record<"SpeechRecognition" | "webkitSpeechRecognition", new () => Recognition>>;

const PERMISSION_DENIED_MESSAGE = "The browser does not allow this page to use the microphone.";
const ERROR_MESSAGES: Record<string, string> = {
  aborted: "",
  "not-allowed": PERMISSION_DENIED_MESSAGE,
  "service-not-allowed": PERMISSION_DENIED_MESSAGE,
  "audio-capture": "No microphone was found.",
  "no-speech": "No speech was heard.",
  network: "The browser could not reach its speech service.",
};

/** Appends recognised speech to `draft` without sending it. Returns null if the browser lacks the API. */
export function useDictation({ draft, errorMessage }: Outbox) {
  const [session, setSession] = useState<Recognition | null>(null);
  useEffect(() => () => session?.abort(), [session]);
  const RecognitionClass =
    (window as SpeechGlobals).SpeechRecognition ?? (window as SpeechGlobals).webkitSpeechRecognition;
  if (!RecognitionClass) return null;

  const startRecognition = () => {
    const recognition = new RecognitionClass();
    const initialDraft = draft.value;
    Object.assign(recognition, { lang: navigator.language, continuous: true, interimResults: true });
    recognition.onresult = ({ results }) => {
      const transcript = Array.from(results, (result) => result[0]?.transcript.trim()).join(" ");
      draft.value = initialDraft + (/\S$/.test(initialDraft) ? " " : "") + transcript;
    };
    recognition.onerror = ({ error }) => {
      errorMessage.value = ERROR_MESSAGES[error] ?? `Dictation failed (${error}).`;
      setSession(null);
    };
    recognition.onend = () => setSession((current) => (current === recognition ? null : current));
    errorMessage.value = "";
    recognition.start();
    setSession(recognition);
  };
  return {
    isListening: session !== null,
    toggle: () => (session ? session.stop() : startRecognition()),
    /** Call when the draft is edited or sent, so that a late result cannot overwrite it. */
    drop() {
      if (session) session.onresult = null;
      setSession(null);
    },
  };
}
