import {
  BedDouble,
  Calendar,
  ChartColumn,
  Compass,
  Database,
  FileText,
  Flag,
  type IconNode,
  ListChecks,
  Mail,
  Map as MapIcon,
  MapPin,
  Plane,
  Search,
  Sparkles,
  Ticket,
  Wallet,
  Wrench,
} from "lucide";
import type { ToolIcon } from "../generated/payloads";

const ICONS: Record<ToolIcon, IconNode> = {
  bed: BedDouble,
  calendar: Calendar,
  chart: ChartColumn,
  compass: Compass,
  database: Database,
  file: FileText,
  flag: Flag,
  list: ListChecks,
  mail: Mail,
  map: MapIcon,
  money: Wallet,
  pin: MapPin,
  plane: Plane,
  search: Search,
  sparkles: Sparkles,
  ticket: Ticket,
};

export const getToolIcon = (name: ToolIcon | null): IconNode =>
  name && Object.hasOwn(ICONS, name) ? ICONS[name] : Wrench;
