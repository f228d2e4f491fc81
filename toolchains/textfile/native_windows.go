package textfile

import (
	"unicode/utf8"
	"unsafe"

	"golang.org/x/sys/windows"
)

// FromNative decodes text that is not UTF-8 by the system's code page.
func FromNative(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	wide := make([]uint16, len(text))
	n, err := windows.MultiByteToWideChar(windows.GetACP(), 0, &[]byte(text)[0], int32(len(text)), &wide[0], int32(len(wide)))
	if err != nil {
		return text
	}
	return windows.UTF16ToString(wide[:n])
}

// Native encodes text for a program that knows only the system's code page.
func Native(text string) []byte {
	wide, err := windows.UTF16FromString(text)
	if err != nil {
		return []byte(text)
	}
	narrow := make([]byte, 4*len(wide))
	n, _, _ := windows.NewLazySystemDLL("kernel32.dll").NewProc("WideCharToMultiByte").Call(uintptr(windows.GetACP()), 0,
		uintptr(unsafe.Pointer(&wide[0])), uintptr(len(wide)), uintptr(unsafe.Pointer(&narrow[0])), uintptr(len(narrow)), 0, 0)
	return narrow[:max(int32(n)-1, 0)]
}
