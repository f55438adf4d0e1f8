"""A small GTK window from which a file can be dragged, as from a file manager."""

import ctypes
import sys
from ctypes import c_char_p, c_int, c_void_p
from pathlib import Path

FIRST_BUTTON, COPY, POPUP = 1 << 8, 1 << 1, 1
SIDE = 100


def offer(path):
    gtk = ctypes.CDLL("libgtk-3.so.0")
    gtk.gtk_init(None, None)
    gtk.gtk_window_new.restype = c_void_p
    window = c_void_p(gtk.gtk_window_new(POPUP))
    gtk.gtk_window_set_default_size(window, SIDE, SIDE)
    gtk.gtk_window_move(window, 0, 0)
    gtk.gtk_drag_source_set(window, FIRST_BUTTON, None, 0, COPY)
    gtk.gtk_drag_source_add_uri_targets(window)

    @ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_void_p)
    def give(_window, _drag, selection):
        uris = (c_char_p * 2)(path.as_uri().encode(), None)
        gtk.gtk_selection_data_set_uris(c_void_p(selection), uris)

    gtk.g_signal_connect_data(window, b"drag-data-get", give, None, None, c_int(0))
    gtk.gtk_widget_show_all(window)
    while gtk.gtk_events_pending():
        gtk.gtk_main_iteration()
    print("shown", flush=True)
    gtk.gtk_main()


if __name__ == "__main__":
    offer(Path(sys.argv[1]))
