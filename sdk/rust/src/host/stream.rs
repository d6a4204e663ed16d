use super::Result;
use super::driver::{Driver, Functions, Handle, Status};
use std::ptr::null_mut;

const NOT_READY: Status = 600;
const DISABLE_TIMING: u32 = 2;

fn call(action: &str, function: impl FnOnce(&Functions) -> Status) -> Result<()> {
    let driver = Driver::get()?;
    driver.check(function(&driver.functions), format_args!("{action}"))
}

/// A queue of launches, which run in order while the host and other streams go on.
///
/// A [`Buffer`](crate::Buffer) waits for all streams before it is read, written or freed. Two
/// streams that use one buffer need an [`Event`] between them, and `lockstep check` tells if it is
/// missing.
pub struct Stream(Handle);

/// A place in a [`Stream`].
pub struct Event(Handle);

// The driver API may be called from any thread.
unsafe impl Send for Stream {}
unsafe impl Sync for Stream {}
unsafe impl Send for Event {}
unsafe impl Sync for Event {}

impl Stream {
    /// An empty one.
    pub fn new() -> Result<Self> {
        let mut handle = null_mut();
        call("creating a stream", |api| unsafe { (api.create_stream)(&mut handle, 0) })?;
        Ok(Self(handle))
    }

    /// Waits for its launches, and returns the error if one has failed.
    pub fn synchronize(&self) -> Result<()> {
        call("a kernel in the stream", |api| unsafe { (api.synchronize_stream)(self.0) })
    }

    /// Whether all its launches have ended.
    pub fn is_done(&self) -> Result<bool> {
        let driver = Driver::get()?;
        match unsafe { (driver.functions.query_stream)(self.0) } {
            NOT_READY => Ok(false),
            status => driver.check(status, format_args!("a kernel in the stream")).map(|()| true),
        }
    }

    /// The place after the launches that it has now.
    pub fn record(&self) -> Result<Event> {
        let mut handle = null_mut();
        call("creating an event", |api| unsafe {
            (api.create_event)(&mut handle, DISABLE_TIMING)
        })?;
        let event = Event(handle);
        call("recording an event", |api| unsafe { (api.record_event)(event.0, self.0) })?;
        Ok(event)
    }

    /// Makes its later launches wait until another stream has reached the event.
    pub fn wait(&self, event: &Event) -> Result<()> {
        call("waiting for an event", |api| unsafe { (api.wait_for_event)(self.0, event.0, 0) })
    }

    pub(super) fn handle(&self) -> Handle {
        self.0
    }
}

impl Event {
    /// Waits until its stream has reached it.
    pub fn synchronize(&self) -> Result<()> {
        call("a kernel before the event", |api| unsafe { (api.synchronize_event)(self.0) })
    }
}

/// Launches that are left still run.
impl Drop for Stream {
    fn drop(&mut self) {
        let _ = call("destroying a stream", |api| unsafe { (api.destroy_stream)(self.0) });
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        let _ = call("destroying an event", |api| unsafe { (api.destroy_event)(self.0) });
    }
}
