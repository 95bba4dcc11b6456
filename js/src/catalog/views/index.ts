import type { ComponentType } from "preact";
import type { Catalog } from "../../generated/catalog";
import type { ViewProps } from "../types";
import { Button } from "./Button";
import { Chart } from "./Chart";
import { ChoiceChips, ChoicePicker } from "./choices";
import { DataTable } from "./DataTable";
import { CheckBox, DateTimeInput, Slider, TextField } from "./fields";
import { NamedIcon } from "./icons";
import { Card, Container, Divider, Section } from "./layout";
import { Modal } from "./Modal";
import { ProgressBar, StatCard } from "./measures";
import { AudioPlayer, Image, Video } from "./media";
import { Tabs } from "./Tabs";
import { BulletList, Callout, Heading, PlainText, Text } from "./text";

/** Type-checked against the Python catalog: each component needs a view that accepts its properties. */
export const VIEWS: { [Name in keyof Catalog]: ComponentType<ViewProps<Name>> } = {
  Text,
  PlainText,
  Heading,
  Overline: PlainText,
  Badge: PlainText,
  Callout,
  BulletList,
  ProgressBar,
  StatCard,
  Row: Container,
  Column: Container,
  List: Container,
  Stack: Container,
  Grid: Container,
  Section,
  Card,
  Tabs,
  Modal,
  Divider,
  Button,
  TextField,
  CheckBox,
  ChoicePicker,
  ChoiceChips,
  Slider,
  DateTimeInput,
  Icon: NamedIcon,
  Image,
  Video,
  AudioPlayer,
  DataTable,
  BarChart: Chart,
  HorizontalBarChart: Chart,
  LineChart: Chart,
  DonutChart: Chart,
  ScatterChart: Chart,
};
