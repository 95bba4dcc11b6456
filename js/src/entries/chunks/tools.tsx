export { ProposalEditor } from "../../panels/builder/ProposalEditor";
export { ToolsPanel } from "../../panels/builder/ToolsPanel";
