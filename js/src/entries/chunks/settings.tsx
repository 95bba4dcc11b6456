export { Help } from "../../panels/settings/Help";
export { Onboarding } from "../../panels/settings/Onboarding";
export { Settings } from "../../panels/settings/Settings";
