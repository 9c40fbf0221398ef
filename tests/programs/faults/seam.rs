//! Stands between Twinframe and the Vulkan loader, so that a test can fail a call, hold it up, or
//! change its answer. The validation layer is below, and sees only what is passed on.
//!
//! Every call here has at most six arguments, each a whole number or a pointer. On 64-bit Linux
//! those are all in registers, so one signature serves for all.

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock, RwLock};

use ash::vk::{self, Result as Code};

pub const MEMORY: Code = Code::ERROR_OUT_OF_DEVICE_MEMORY;
pub const HOST_MEMORY: Code = Code::ERROR_OUT_OF_HOST_MEMORY;
pub const LOST: Code = Code::ERROR_DEVICE_LOST;
pub const NO_SURFACE: Code = Code::ERROR_SURFACE_LOST_KHR;
pub const STALE: Code = Code::ERROR_OUT_OF_DATE_KHR;
pub const SUBOPTIMAL: Code = Code::SUBOPTIMAL_KHR;

/// The calls that are watched, each with the failures that the sweep gives it.
pub const CALLS: [(&str, &[Code]); 72] = [
    ("vkEnumerateInstanceVersion", &[HOST_MEMORY]),
    ("vkEnumerateInstanceExtensionProperties", &[HOST_MEMORY]),
    ("vkEnumerateInstanceLayerProperties", &[HOST_MEMORY]),
    ("vkCreateInstance", &[HOST_MEMORY]),
    ("vkCreateDebugUtilsMessengerEXT", &[HOST_MEMORY]),
    ("vkCreateXlibSurfaceKHR", &[HOST_MEMORY]),
    ("vkEnumeratePhysicalDevices", &[HOST_MEMORY]),
    ("vkEnumerateDeviceExtensionProperties", &[HOST_MEMORY]),
    ("vkGetPhysicalDeviceSurfaceSupportKHR", &[MEMORY, NO_SURFACE]),
    ("vkGetPhysicalDeviceSurfaceFormatsKHR", &[MEMORY, NO_SURFACE]),
    ("vkGetPhysicalDeviceSurfacePresentModesKHR", &[MEMORY, NO_SURFACE]),
    ("vkGetPhysicalDeviceSurfaceCapabilitiesKHR", &[MEMORY, NO_SURFACE]),
    ("vkCreateDevice", &[MEMORY, LOST]),
    ("vkAllocateMemory", &[MEMORY, HOST_MEMORY]),
    ("vkMapMemory", &[HOST_MEMORY]),
    ("vkCreateBuffer", &[MEMORY]),
    ("vkBindBufferMemory", &[MEMORY]),
    ("vkCreateImage", &[MEMORY]),
    ("vkBindImageMemory", &[MEMORY]),
    ("vkCreateImageView", &[MEMORY]),
    ("vkCreateSampler", &[MEMORY]),
    ("vkCreateShaderModule", &[MEMORY]),
    ("vkCreatePipelineCache", &[MEMORY]),
    ("vkGetPipelineCacheData", &[MEMORY]),
    ("vkCreatePipelineLayout", &[MEMORY]),
    ("vkCreateGraphicsPipelines", &[MEMORY]),
    ("vkCreateComputePipelines", &[MEMORY]),
    ("vkCreateDescriptorSetLayout", &[MEMORY]),
    ("vkCreateDescriptorPool", &[MEMORY]),
    ("vkAllocateDescriptorSets", &[MEMORY]),
    ("vkCreateCommandPool", &[MEMORY]),
    ("vkAllocateCommandBuffers", &[MEMORY]),
    ("vkResetCommandPool", &[MEMORY]),
    ("vkBeginCommandBuffer", &[MEMORY]),
    ("vkEndCommandBuffer", &[MEMORY]),
    ("vkCreateSemaphore", &[MEMORY]),
    ("vkCreateQueryPool", &[MEMORY]),
    ("vkCreateFence", &[MEMORY]),
    ("vkResetFences", &[MEMORY]),
    ("vkWaitForFences", &[MEMORY, LOST, Code::TIMEOUT]),
    ("vkQueueSubmit2", &[MEMORY, LOST]),
    ("vkQueueWaitIdle", &[MEMORY, LOST]),
    ("vkDeviceWaitIdle", &[MEMORY, LOST]),
    ("vkCreateSwapchainKHR", &[MEMORY, LOST, NO_SURFACE, STALE]),
    ("vkGetSwapchainImagesKHR", &[MEMORY]),
    ("vkAcquireNextImageKHR", &[MEMORY, LOST, NO_SURFACE, STALE, SUBOPTIMAL, Code::TIMEOUT]),
    ("vkQueuePresentKHR", &[MEMORY, LOST, NO_SURFACE, STALE, SUBOPTIMAL]),
    ("vkDestroyInstance", &[]),
    ("vkDestroySurfaceKHR", &[]),
    ("vkDestroyDevice", &[]),
    ("vkDestroySwapchainKHR", &[]),
    ("vkGetPhysicalDeviceFeatures", &[]),
    ("vkGetPhysicalDeviceFeatures2", &[]),
    ("vkGetPhysicalDeviceProperties", &[]),
    ("vkGetPhysicalDeviceProperties2", &[]),
    ("vkGetPhysicalDeviceFormatProperties", &[]),
    ("vkGetPhysicalDeviceMemoryProperties", &[]),
    ("vkGetBufferMemoryRequirements", &[]),
    ("vkGetImageMemoryRequirements", &[]),
    ("vkUpdateDescriptorSets", &[]),
    ("vkCmdBeginRendering", &[]),
    ("vkCmdCopyBuffer", &[]),
    ("vkCmdCopyImageToBuffer", &[]),
    ("vkCmdDrawIndexedIndirect", &[]),
    ("vkCmdCopyBufferToImage", &[]),
    ("vkCmdPipelineBarrier2", &[]),
    ("vkGetDeviceQueue", &[]),
    ("vkGetPhysicalDeviceQueueFamilyProperties", &[]),
    ("vkGetPhysicalDeviceMemoryProperties2", &[]),
    ("vkFreeMemory", &[]),
    ("vkWaitForPresentKHR", &[]),
    ("vkSetDebugUtilsObjectNameEXT", &[]),
];

type Function = unsafe extern "system" fn(usize, usize, usize, usize, usize, usize) -> Code;
type Script = Arc<dyn Fn(&Call) -> Code + Send + Sync>;

static REAL: [AtomicUsize; CALLS.len()] = [const { AtomicUsize::new(0) }; CALLS.len()];
static COUNTS: [AtomicUsize; CALLS.len()] = [const { AtomicUsize::new(0) }; CALLS.len()];
static SCRIPT: RwLock<Option<Script>> = RwLock::new(None);
/// The device, and whether it is lost.
static DEVICE: Mutex<(usize, bool)> = Mutex::new((0, false));
/// Instances, surfaces and devices. The layer counts all else.
static ALIVE: AtomicIsize = AtomicIsize::new(0);
static COMPLAINTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

#[derive(Clone, Copy)]
pub struct Call {
    pub name: &'static str,
    /// How many of its kind came before it.
    pub number: usize,
    pub arguments: [usize; 6],
}

fn index(name: &str) -> usize {
    CALLS.iter().position(|call| call.0 == name).unwrap()
}

fn real(name: &str, [a, b, c, d, e, f]: [usize; 6]) -> Code {
    // SAFETY: the loader gave this function, and the caller gives its arguments.
    unsafe {
        std::mem::transmute::<usize, Function>(REAL[index(name)].load(SeqCst))(a, b, c, d, e, f)
    }
}

impl Call {
    /// Passes it on.
    pub fn run(&self) -> Code {
        let code = real(self.name, self.arguments);
        match self.name {
            "vkCreateInstance" | "vkCreateXlibSurfaceKHR" | "vkCreateDevice"
                if code == Code::SUCCESS =>
            {
                ALIVE.fetch_add(1, SeqCst);
                if self.name == "vkCreateDevice" {
                    *DEVICE.lock().unwrap() = (self.read(3), false);
                }
            }
            "vkDestroyInstance" | "vkDestroySurfaceKHR" | "vkDestroyDevice" => {
                _ = ALIVE.fetch_sub(1, SeqCst)
            }
            _ => {}
        }
        code
    }

    /// Passes it on with another value behind one of its pointers.
    pub fn run_with<T>(mut self, argument: usize, value: &T) -> Code {
        self.arguments[argument] = std::ptr::from_ref(value).expose_provenance();
        self.run()
    }

    /// Does what a driver does when it gives this result.
    pub fn fail(&self, code: Code) -> Code {
        // A present waits for its semaphore even so, and a suboptimal image is an image.
        if self.name == "vkQueuePresentKHR" && code != MEMORY || code == SUBOPTIMAL {
            _ = self.run();
        }
        if code == LOST && self.name != "vkCreateDevice" {
            let device = &mut *DEVICE.lock().unwrap();
            // A lost device has finished all that it ever will.
            _ = real("vkDeviceWaitIdle", [device.0, 0, 0, 0, 0, 0]);
            device.1 = true;
        }
        code
    }

    /// What an argument points at. `T` must be its type.
    pub fn read<T: Copy>(&self, argument: usize) -> T {
        // SAFETY: Vulkan's rules make the pointer valid.
        unsafe { *std::ptr::with_exposed_provenance(self.arguments[argument]) }
    }

    /// Changes an answer. `T` must be its type.
    pub fn edit<T>(&self, argument: usize, change: impl FnOnce(&mut T)) {
        // SAFETY: Vulkan's rules make the pointer valid, and ours to write through.
        change(unsafe { &mut *std::ptr::with_exposed_provenance_mut(self.arguments[argument]) });
    }

    /// Answers a request for a list, whose count is this argument, with one item.
    pub fn list<T>(&self, count: usize, item: T) -> Code {
        self.edit(count, |count: &mut u32| *count = 1);
        if self.arguments[count + 1] != 0 {
            self.edit(count + 1, |first| *first = item);
        }
        Code::SUCCESS
    }
}

/// From now on `script` answers every watched call. The counts start again.
pub fn play(script: impl Fn(&Call) -> Code + Send + Sync + 'static) {
    COUNTS.iter().for_each(|count| count.store(0, SeqCst));
    *SCRIPT.write().unwrap() = Some(Arc::new(script));
    // SAFETY: the scripts behave as drivers may.
    unsafe {
        twinframe::intercept_vulkan(|loader| {
            // The library may be at another address each time that it is opened.
            *LOADER.lock().unwrap() = Some(loader);
            instance_lookup
        });
    }
}

pub fn count(name: &str) -> usize {
    COUNTS[index(name)].load(SeqCst)
}

/// The next call that can report a lost device does.
pub fn lose_device() {
    DEVICE.lock().unwrap().1 = true;
}

/// With the renderer gone: nothing is left, and the layer has found nothing.
#[track_caller]
pub fn assert_clean(what: &str) {
    assert_eq!((ALIVE.load(SeqCst), &COMPLAINTS.lock().unwrap()[..]), (0, &[][..]), "{what}");
}

unsafe extern "system" fn hook<const N: usize>(
    a: usize,
    b: usize,
    c: usize,
    d: usize,
    e: usize,
    f: usize,
) -> Code {
    let (name, failures) = CALLS[N];
    let mut call =
        Call { name, number: COUNTS[N].fetch_add(1, SeqCst), arguments: [a, b, c, d, e, f] };
    let mut listener: vk::DebugUtilsMessengerCreateInfoEXT;
    if name == "vkCreateDebugUtilsMessengerEXT" {
        listener = call.read(1);
        LISTENER.get_or_init(|| listener.pfn_user_callback);
        listener.pfn_user_callback = Some(overhear);
        call.arguments[1] = std::ptr::from_ref(&listener).expose_provenance();
    }
    if failures.contains(&LOST) && name != "vkCreateDevice" && DEVICE.lock().unwrap().1 {
        return call.fail(LOST);
    }
    let script = SCRIPT.read().unwrap().clone().unwrap();
    script(&call)
}

static LISTENER: OnceLock<vk::PFN_vkDebugUtilsMessengerCallbackEXT> = OnceLock::new();

/// A renderer that has failed reports that failure, and not what the layer said afterwards.
unsafe extern "system" fn overhear(
    severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    user: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the listener's own pointer.
    unsafe {
        if severity.contains(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR) {
            COMPLAINTS.lock().unwrap().push(format!("{:?}", (*data).message_as_c_str()));
        }
        LISTENER.get().unwrap().unwrap()(severity, kind, data, user)
    }
}

static LOADER: Mutex<Option<vk::PFN_vkGetInstanceProcAddr>> = Mutex::new(None);
static DEVICE_LOADER: AtomicUsize = AtomicUsize::new(0);

unsafe extern "system" fn instance_lookup(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let loader = (*LOADER.lock().unwrap())?;
    // SAFETY: the caller's arguments are passed on.
    unsafe { wrapped(CStr::from_ptr(name), loader(instance, name)?) }
}

unsafe extern "system" fn device_lookup(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: `wrapped` has stored the loader's function, and the caller's arguments are passed on.
    unsafe {
        let loader =
            std::mem::transmute::<usize, vk::PFN_vkGetDeviceProcAddr>(DEVICE_LOADER.load(SeqCst));
        let (real, name) = (loader(device, name), CStr::from_ptr(name));
        wrapped(name, real.or((name == c"vkWaitForPresentKHR").then_some(lacking as _))?)
    }
}

extern "system" fn lacking() {
    unreachable!("only a script can answer a call that the driver lacks");
}

fn wrapped(name: &CStr, real: unsafe extern "system" fn()) -> vk::PFN_vkVoidFunction {
    macro_rules! hooks {
        ($($tens:literal)*) => { [$(hooks!(@ $tens 0 1 2 3 4 5 6 7 8 9)),*] };
        (@ $tens:literal $($units:literal)*) => { [$(hook::<{ (10 * $tens + $units) % CALLS.len() }> as Function),*] };
    }
    let ours = if name == c"vkGetDeviceProcAddr" {
        DEVICE_LOADER.store(real as usize, SeqCst);
        device_lookup as *const ()
    } else if let Some(number) = CALLS.iter().position(|call| call.0.as_bytes() == name.to_bytes())
    {
        REAL[number].store(real as usize, SeqCst);
        hooks!(0 1 2 3 4 5 6 7).as_flattened()[number] as *const ()
    } else {
        return Some(real);
    };
    // SAFETY: Vulkan passes every function about under this one type.
    Some(unsafe { std::mem::transmute::<*const (), unsafe extern "system" fn()>(ours) })
}
