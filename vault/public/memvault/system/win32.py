"""The Windows calls that the standard library does not wrap."""

import ctypes
import sys
from ctypes import byref, wintypes
from functools import cache

assert sys.platform == "win32"

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_advapi32 = ctypes.WinDLL("advapi32", use_last_error=True)

_TOKEN_QUERY, _TOKEN_USER = 0x8, 1
_FILE_OBJECT, _KERNEL_OBJECT = 1, 6
_OWNER, _ACCESS_LIST, _NOT_INHERITED = 0x1, 0x4, 0x80000000
_GENERIC_WRITE, _SHARE_READ_WRITE, _CREATE_NEW, _NORMAL_FILE = 0x40000000, 0x3, 1, 0x80
_REPLACE_EXISTING, _WRITE_THROUGH = 0x1, 0x8
_EXTENDED_LIMITS, _KILL_ON_JOB_CLOSE = 9, 0x2000
_TERMINATE_SET_QUOTA_RESUME = 0x0001 | 0x0100 | 0x0800
_NO_CRASH_REPORT = 0x2

_kernel32.CreateFileW.restype = wintypes.HANDLE
_kernel32.CreateJobObjectW.restype = wintypes.HANDLE
_kernel32.OpenProcess.restype = wintypes.HANDLE


class _SecurityAttributes(ctypes.Structure):
    _fields_ = (
        ("length", wintypes.DWORD),
        ("descriptor", wintypes.LPVOID),
        ("is_inherited", wintypes.BOOL),
    )


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION on 64 bits, of which only the flags are set."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("rest", ctypes.c_byte * 124),
    )


@cache
def current_user() -> str:
    """As a security identifier, such as S-1-5-21-…"""
    token, this_process = wintypes.HANDLE(), wintypes.HANDLE(-1)
    _check(_advapi32.OpenProcessToken(this_process, _TOKEN_QUERY, byref(token)))
    user, size = (wintypes.LPVOID * 32)(), wintypes.DWORD()
    try:
        _check(
            _advapi32.GetTokenInformation(
                token, _TOKEN_USER, user, ctypes.sizeof(user), byref(size)
            )
        )
    finally:
        _kernel32.CloseHandle(token)
    return _identifier(wintypes.LPVOID(user[0]))


def owner_of(target: int | str) -> str:
    """Of an open handle, or of a file by its name."""
    owner, descriptor = wintypes.LPVOID(), wintypes.LPVOID()
    wanted = (_OWNER, byref(owner), None, None, None, byref(descriptor))
    if isinstance(target, str):
        _check_status(_advapi32.GetNamedSecurityInfoW(target, _FILE_OBJECT, *wanted))
    else:
        _check_status(_advapi32.GetSecurityInfo(wintypes.HANDLE(target), _KERNEL_OBJECT, *wanted))
    try:
        return _identifier(owner)
    finally:
        _kernel32.LocalFree(descriptor)


@cache
def only_this_user() -> ctypes.Structure:
    """Attributes for a new pipe or file: this user owns it, and nobody else may open it."""
    user = current_user()
    descriptor = _descriptor(f"O:{user}D:P(A;;FA;;;{user})")
    return _SecurityAttributes(ctypes.sizeof(_SecurityAttributes), descriptor, False)


def restrict_folder(folder: str) -> None:
    """Admit only this user, to the folder and to all that is or will be in it."""
    descriptor = _descriptor(f"D:P(A;OICI;FA;;;{current_user()})")
    entries, present, defaulted = wintypes.LPVOID(), wintypes.BOOL(), wintypes.BOOL()
    try:
        _check(
            _advapi32.GetSecurityDescriptorDacl(
                descriptor, byref(present), byref(entries), byref(defaulted)
            )
        )
        what = wintypes.DWORD(_ACCESS_LIST | _NOT_INHERITED)
        _check_status(
            _advapi32.SetNamedSecurityInfoW(folder, _FILE_OBJECT, what, None, None, entries, None)
        )
    finally:
        _kernel32.LocalFree(descriptor)


def create_private_file(path: str) -> int:
    """Returns its handle. It is private from the start, so nobody can have opened it first."""
    attributes = byref(only_this_user())
    handle: int = _kernel32.CreateFileW(
        path, _GENERIC_WRITE, _SHARE_READ_WRITE, attributes, _CREATE_NEW, _NORMAL_FILE, None
    )
    _check(handle != wintypes.HANDLE(-1).value, path)
    return handle


def replace_durably(source: str, target: str) -> None:
    _check(_kernel32.MoveFileExW(source, target, _REPLACE_EXISTING | _WRITE_THROUGH), target)


def short_path(path: str) -> str:
    """The spelling with no spaces, on a disk that keeps one. Else `path` itself."""
    spelled = ctypes.create_unicode_buffer(32768)
    return spelled.value if _kernel32.GetShortPathNameW(path, spelled, len(spelled)) else path


def resume_in_job(pid: int) -> int:
    """Let a suspended process run. It ends with all its children when the job's handle closes."""
    job = wintypes.HANDLE(_kernel32.CreateJobObjectW(None, None))
    process = wintypes.HANDLE(_kernel32.OpenProcess(_TERMINATE_SET_QUOTA_RESUME, False, pid))
    limits = _JobLimits(flags=_KILL_ON_JOB_CLOSE)
    try:
        size = ctypes.sizeof(limits)
        _check(_kernel32.SetInformationJobObject(job, _EXTENDED_LIMITS, byref(limits), size))
        _check(_kernel32.AssignProcessToJobObject(job, process))
        ctypes.WinDLL("ntdll").NtResumeProcess(process)
    except OSError:
        _kernel32.CloseHandle(job)
        raise
    finally:
        _kernel32.CloseHandle(process)
    assert job.value
    return job.value


def end_job(job: int, exit_code: int) -> None:
    _kernel32.TerminateJobObject(wintypes.HANDLE(job), exit_code)
    _kernel32.CloseHandle(wintypes.HANDLE(job))


def is_console(handle: int) -> bool:
    return bool(_kernel32.GetConsoleMode(wintypes.HANDLE(handle), byref(wintypes.DWORD())))


def forbid_crash_reports() -> None:
    _kernel32.SetErrorMode(_kernel32.GetErrorMode() | _NO_CRASH_REPORT)


def _descriptor(definition: str) -> wintypes.LPVOID:
    descriptor = wintypes.LPVOID()
    convert = _advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW
    _check(convert(definition, 1, byref(descriptor), None))
    return descriptor


def _identifier(binary: wintypes.LPVOID) -> str:
    text = wintypes.LPWSTR()
    _check(_advapi32.ConvertSidToStringSidW(binary, byref(text)))
    try:
        return str(text.value)
    finally:
        _kernel32.LocalFree(text)


def _check(succeeded: int, filename: str | None = None) -> None:
    if not succeeded:
        error = ctypes.WinError(ctypes.get_last_error())
        error.filename = filename
        raise error


def _check_status(status: int) -> None:
    if status:
        raise ctypes.WinError(status)
