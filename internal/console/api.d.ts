/** The API's objects, as pkg/events and /openapi.json define them. Only the type checker reads this file. */
declare namespace Api {
  type Status =
    "PENDING" | "RUNNING" | "PREVIEWED" | "PROPOSED" | "SCHEDULED" | "ROLLING" | "SUCCESS" | "PARTIAL" | "FAILED" | "CANCELLED";
  type Action = "read" | "propose" | "write" | "approve" | "reveal" | "audit";

  interface Page<T> {
    items: T[];
    nextCursor?: string;
  }
  interface Principal {
    name: string;
    admin: boolean;
    grants: { app: string; env: string; allow: Action[] | null }[];
    exports: { report: string; reveal: boolean }[];
  }
  interface SignIn {
    issuer: string;
    token: string;
    expires: string;
    refreshToken?: string;
  }
  interface Credits {
    author?: string;
    approvers?: string[];
    emergency?: string;
    reason?: string;
  }
  interface Proposal {
    round: number;
    needed: number;
    approvals: { approver: string; comment?: string; emergency?: boolean; time: string }[];
  }
  interface Detail {
    field: string;
    message: string;
    code?: string;
    params?: Record<string, string>;
  }
  interface RowError extends Detail {
    sheet?: string;
    row: number;
    app: string;
    env: string;
    key: string;
  }
  interface Name {
    app: string;
    env: string;
  }
  interface NamespaceRef extends Name {
    revision: number;
    retired?: boolean;
  }
  interface Reach {
    approvals: number;
    everyApp: boolean;
    includedBy: number;
    everyEnv: boolean;
  }
  interface Access {
    approvals: number;
    principals: Holder[];
  }
  interface Holder {
    name: string;
    admin?: boolean;
    allow: Action[];
    writesBeneath?: string[];
    waysIn?: string[];
    person?: string;
    expires?: string;
  }
  interface Namespace extends NamespaceRef, Page<Item> {}
  interface Effect {
    kind: string;
    message: string;
    count?: number;
  }

  interface Item {
    key: string;
    value?: string;
    masked?: boolean;
    deleted?: boolean;
    description: string;
    hotReload: boolean;
    secret: boolean;
    form?: "plain" | "variable" | "file" | "null" | "emptyList" | "emptyMap";
    position?: string;
    version: number;
    importId: string;
    warning?: string;
    effects?: Effect[];
  }
  interface Match extends Name, Item {}
  interface LayeredItem {
    key: string;
    values: Match[];
  }
  interface Layered extends Page<LayeredItem> {
    layers: NamespaceRef[];
  }
  interface Instance {
    name: string;
    principal: string;
    client: string;
    app: string;
    envs: string[];
    revision?: number;
    current?: boolean;
    pickedUp?: boolean;
    waits?: boolean;
    rollouts?: string[];
  }
  interface Instances extends Page<Instance> {
    current?: number;
    pickedUp?: number;
    behind: number;
  }
  interface AuditRecord extends Name {
    time: string;
    principal: string;
    action: string;
    key: string;
    revision?: number;
    ref?: string;
    detail?: string;
  }
  interface Version extends Item, Credits {
    secretChange?: SecretChange;
    operator: string;
    createdAt: string;
  }
  interface Comparison {
    key: string;
    left?: Item;
    right?: Item;
    same: boolean;
  }
  interface Diff extends Name {
    key: string;
    outcome: "added" | "updated" | "deleted" | "pruned";
    old?: Item;
    new?: Item;
    secretChange?: SecretChange;
  }
  type SecretChange = "kept" | "replaced" | "emptied";
  interface Release {
    instances?: string;
    rollout?: string;
    bake?: string;
    at?: string;
  }
  interface Rollout {
    steps: string[];
    step: number;
    instances: number;
    chosen: number;
    pickedUp: number;
    bakeSecondsLeft?: number;
    paused?: string;
    checks: { name: string; state: "passing" | "failed" | "unknown"; time: string }[];
  }
  interface Import extends Credits {
    id: string;
    kind: "file" | "event" | "edit" | "retry" | "rollback" | "promotion" | "restoration" | "replacement" | "retirement";
    status: Status;
    phase: "validating" | "waiting" | "planning" | "staging" | "sweeping" | "done";
    operator: string;
    fileName?: string;
    key?: string;
    options: Partial<Record<"partial" | "dryRun" | "prune" | "force", boolean>> &
      Partial<Record<"onExisting" | "app" | "env" | "sheet" | "encoding" | "format" | "profiles", string>> &
      Release;
    scheduledAt?: string;
    rollout?: Rollout;
    progress: number;
    blockedBy?: string;
    parentId?: string;
    rolledBackBy?: string;
    rolledBackInPart?: boolean;
    asked?: {
      promotion?: { app: string; from: string; to: string; onExisting?: string; keys?: string[] };
      restoration?: { to?: string; revision?: number; app?: string; env?: string; partial?: boolean };
      retirement?: { app: string; env?: string };
    };
    namespaceCount?: number;
    newNamespaces?: NamespaceRef[];
    newNamespaceCount?: number;
    warningCodes?: string[];
    effects?: Effect[];
    errorCode?: string;
    counts: Record<
      "total" | "added" | "updated" | "deleted" | "unchanged" | "skipped" | "notApplied" | "failed" | "pruned",
      number
    > & { notCompared?: number };
    namespaces: NamespaceRef[];
    errors: RowError[];
    warnings: string[];
    errorMessage?: string;
    proposal?: Proposal;
    request?: { source: string; id: string };
    createdAt: string;
    finishedAt?: string;
  }
  interface Task {
    taskId: string;
    reportCode: string;
    format: string;
    operator: string;
    status: Status;
    progress: number;
    rows: number;
    truncated: boolean;
    unmasked?: boolean;
    warning?: string;
    filters?: Record<string, string | string[] | { start?: string; end?: string }>;
    fileName?: string;
    bytes?: number;
    downloadUrl?: string;
    errorMessage: string;
    createdAt: string;
  }
  interface Titled {
    title: string;
    titleZh?: string;
  }
  interface Report extends Titled {
    code: string;
    description?: string;
    timeZone: string;
    fields: Field[];
    filters: Filter[];
    canReveal: boolean;
    maxPdfRows: number;
  }
  interface Field extends Titled {
    name: string;
    sortable: boolean;
    masked: boolean;
    optional: boolean;
  }
  interface Filter extends Titled {
    name: string;
    type: "equals" | "list" | "enum" | "contains" | "numberRange" | "dateRange" | "timeRange";
    required: boolean;
    masked: boolean;
    values?: { value: string; label?: string }[];
  }
}
