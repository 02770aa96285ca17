const circle = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18";

const shapes = {
  inbox:
    "M3 13l2.5-7A1.5 1.5 0 0 1 7 5h10a1.5 1.5 0 0 1 1.5 1l2.5 7v4a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zM3 13h5l1.5 2.5h5L16 13h5",
  book: "M12 6.5C10 5 7 4.5 3.5 5v13c3.5-.5 6.5 0 8.5 1.5 2-1.5 5-2 8.5-1.5V5C17 4.5 14 5 12 6.5zv13",
  chat: "M6 4.5h12a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3h-6L7.5 20v-3.5H6a3 3 0 0 1-3-3v-6a3 3 0 0 1 3-3M8 9h8M8 12.5h5",
  plug: "M9 3v4m6-4v4M6 7h12v4a6 6 0 0 1-12 0zm6 10v4",
  pulse: "M3 12h4l2.5-7 5 14 2.5-7h4",
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6 6 18",
  plus: "M12 5v14M5 12h14",
  pencil: "M4 20l1-4.5L16 4.5a2.5 2.5 0 0 1 3.5 3.5l-11 11zM14 6.5l3.5 3.5",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13m5 11.5L20 20",
  pin: "M8 3.5h8M9.5 3.5v6L6.5 14h11l-3-4.5v-6M12 14v7",
  archive: "M3.5 5h17v4h-17zM5 9v10h14V9m-9 4h4",
  undo: "M8 5 4 9l4 4M4 9h10.5a5 5 0 0 1 0 10H10",
  back: "M14.5 5.5 8 12l6.5 6.5",
  next: "M9.5 5.5 16 12l-6.5 6.5",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  phone: "M9 3h6a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H9a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2m2 14.5h2",
  upload: "M12 15V4M7.5 8.5 12 4l4.5 4.5M4.5 15v4.5h15V15",
  download: "M12 4v11m-4.5-4.5L12 15l4.5-4.5M4.5 15v4.5h15V15",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M4.5 20.5a7.5 5.5 0 0 1 15 0",
  clock: `${circle}m0 4.5V12l3 2`,
  alert: `${circle}m0 4.5v5m0 3.5v.1`,
};

export type IconName = keyof typeof shapes;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={shapes[name]} />
    </svg>
  );
}
