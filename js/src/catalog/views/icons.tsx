import * as lucide from "lucide";
import type { Catalog } from "../../generated/catalog";
import { Icon } from "../../shared";
import { getAriaAttributes } from "../aria";
import type { ViewProps } from "../types";
import { getOwnProperty, toText } from "../values";

const ICON_SIZE = 20;

const CATALOG_ICONS: Record<Extract<Catalog["Icon"]["name"], string>, lucide.IconNode> = {
  accountCircle: lucide.CircleUser,
  add: lucide.Plus,
  arrowBack: lucide.ArrowLeft,
  arrowForward: lucide.ArrowRight,
  attachFile: lucide.Paperclip,
  calendarToday: lucide.Calendar,
  call: lucide.PhoneCall,
  camera: lucide.Camera,
  check: lucide.Check,
  close: lucide.X,
  delete: lucide.Trash2,
  download: lucide.Download,
  edit: lucide.Pencil,
  event: lucide.CalendarDays,
  error: lucide.CircleAlert,
  fastForward: lucide.FastForward,
  favorite: lucide.Heart,
  favoriteOff: lucide.HeartOff,
  folder: lucide.Folder,
  help: lucide.CircleHelp,
  home: lucide.House,
  info: lucide.Info,
  locationOn: lucide.MapPin,
  lock: lucide.Lock,
  lockOpen: lucide.LockOpen,
  mail: lucide.Mail,
  menu: lucide.Menu,
  moreVert: lucide.EllipsisVertical,
  moreHoriz: lucide.Ellipsis,
  notificationsOff: lucide.BellOff,
  notifications: lucide.Bell,
  pause: lucide.Pause,
  payment: lucide.CreditCard,
  person: lucide.User,
  phone: lucide.Phone,
  photo: lucide.Image,
  play: lucide.Play,
  print: lucide.Printer,
  refresh: lucide.RefreshCw,
  rewind: lucide.Rewind,
  search: lucide.Search,
  send: lucide.Send,
  settings: lucide.Settings,
  share: lucide.Share2,
  shoppingCart: lucide.ShoppingCart,
  skipNext: lucide.SkipForward,
  skipPrevious: lucide.SkipBack,
  star: lucide.Star,
  starHalf: lucide.StarHalf,
  starOff: lucide.StarOff,
  stop: lucide.Square,
  upload: lucide.Upload,
  visibility: lucide.Eye,
  visibilityOff: lucide.EyeOff,
  volumeDown: lucide.Volume1,
  volumeMute: lucide.Volume,
  volumeOff: lucide.VolumeX,
  volumeUp: lucide.Volume2,
  warning: lucide.TriangleAlert,
};

/** Bound icon names are not validated, and are often Material icons that the catalog does not list. */
const EXTRA_MATERIAL_ICONS = {
  arrowDownward: lucide.ArrowDown,
  arrowUpward: lucide.ArrowUp,
  checkCircle: lucide.CircleCheck,
  directionsCar: lucide.Car,
  directionsRun: lucide.Activity,
  directionsWalk: lucide.Footprints,
  flight: lucide.Plane,
  hotel: lucide.BedDouble,
  localShipping: lucide.Truck,
  priorityHigh: lucide.CircleAlert,
  restaurant: lucide.Utensils,
  schedule: lucide.Clock,
  trendingDown: lucide.TrendingDown,
  trendingUp: lucide.TrendingUp,
};

export function NamedIcon({ props }: ViewProps<"Icon">) {
  const path = getOwnProperty(props.name, "svgPath");
  const name = path ? "" : toText(props.name).replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  const aria = getAriaAttributes(props);
  const icon =
    getOwnProperty<lucide.IconNode>(CATALOG_ICONS, name) ??
    getOwnProperty<lucide.IconNode>(EXTRA_MATERIAL_ICONS, name) ??
    lucide.Circle;
  return (
    <span {...(aria["aria-label"] ? { role: "img", ...aria } : {})} data-icon={name}>
      {path ? (
        <svg width={ICON_SIZE} height={ICON_SIZE} viewBox="0 0 24 24" fill="currentColor" aria-hidden="true">
          <path d={toText(path)} />
        </svg>
      ) : (
        <Icon icon={icon} size={ICON_SIZE} />
      )}
    </span>
  );
}
