// What the API sends. The Go types beside each endpoint are the source.

interface Session { version: string; user: string; admin: boolean; config: string }

interface CallRecord {
  id: number; time: string; user: string; door: string; method: Method; server: string; tool: string;
  arguments: string; given?: string; decision: string; outcome: string; error?: string;
  size: number; duration_us: number; in_server_us: number;
}
interface Names { tools: string[]; servers: string[]; doors: string[]; users: string[] }
interface Timeline { start: string; step_sec: number; calls: number[]; errors: number[] }
interface ToolStats { tool: string; count: number; errors: number; p50_us: number; p99_us: number }
interface Charts { timeline: Timeline; tools: ToolStats[]; window: number }

interface Conversation { id: string; title: string; updated: string; entries: number }
interface Step {
  name?: string; time: string; ms: number; usage?: { input: number; cached: number; output: number };
  message: {
    role: "user" | "assistant" | "tool"; text?: string; call_id?: string; failed?: boolean;
    images?: { mime_type: string; data: string }[]; calls?: { id: string; name: string; arguments: string }[];
  };
}

interface Server {
  name: string; state: string; error: string; start_us: number; memory_bytes: number;
  transport: string; revision: string; tools: number; definition_tokens: number;
  last_call: CallRecord | null; stderr: { time: string; stderr: string }[];
  lint: { tool?: string; severity: string; rule: string; problem: string; fix: string }[];
}
interface DoctorFinding { level: string; server?: string; step: string; cause: string; evidence?: string; fix: string }
interface Exam { time: string; findings: DoctorFinding[]; servers: { name: string; start_ms: number; memory_bytes: number }[] }
interface ServerList { servers: Server[]; exam: Exam | null }

interface WaitingCall { id: string; user?: string; time: string; expires: string; tool: string; arguments: string; reason: string; choices: string[] }
interface Change { id: string; server: string; tool: string; time: string; diff: string }
interface Approvals { calls: WaitingCall[]; changes: Change[] }

type Kind = "tools" | "resources" | "prompts";
interface Offer { server: string; class?: string; definition: Definition }
type Catalog = Record<Kind, Offer[]>;

// MCP, as far as the page reads it. A server may send anything in their place.

type Method = "tools/call" | "resources/read" | "prompts/get";
interface Definition {
  name?: string; title?: string; description?: string; uri?: string; uriTemplate?: string; inputSchema?: Schema;
  arguments?: { name: string; description?: string; required?: boolean }[];
}
interface Schema {
  type?: string | string[]; title?: string; description?: string; default?: unknown; const?: unknown; enum?: unknown[];
  properties?: Record<string, Schema>; required?: string[]; items?: Schema; $ref?: string;
  anyOf?: Schema[]; oneOf?: Schema[]; allOf?: Schema[];
}
interface Contents { uri?: string; mimeType?: string; text?: string; blob?: string }
interface Block extends Contents { type?: string; data?: string; resource?: Contents }
interface Message { role: string; content: Block | Block[] }
interface Question { method: string; params: { message?: string; mode?: string; url?: string; requestedSchema?: Schema; systemPrompt?: string; messages?: Message[] } }
interface Result {
  content?: Block[]; contents?: Contents[]; messages?: Message[]; structuredContent?: unknown; isError?: boolean;
  resultType?: string; requestState?: string; inputRequests?: Record<string, Question>;
}
interface Reply {
  method?: string; params?: { progress?: number; total?: number; message?: string; level?: string; data?: unknown };
  result?: Result; error?: { message: string; data?: { outcome?: string } };
}

// The page's own.

type Child = Node | string | false | null | undefined | Child[];
/** A view draws itself in root, and ends with signal. What it returns is told of each change of the address. */
type View = (root: HTMLElement, signal: AbortSignal, session: Session) => (params: URLSearchParams) => void;

interface JSON {
  rawJSON(text: string): object;
  isRawJSON(value: unknown): boolean;
  parse(text: string, reviver: (key: string, value: unknown, context: { source: string }) => unknown): any;
}
