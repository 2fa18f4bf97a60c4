//! The one Vulkan device that all tests share.

use std::{
    cell::RefCell,
    env,
    ffi::c_void,
    sync::{LazyLock, Mutex},
};

use ash::vk;

pub struct Native {
    pub(super) device: ash::Device,
    pub(super) queue: Mutex<vk::Queue>,
    pub(super) queue_family: u32,
    memory: vk::PhysicalDeviceMemoryProperties,
    /// Keeps the Vulkan library loaded.
    _entry: ash::Entry,
}

impl Native {
    pub fn get() -> &'static Self {
        static SHARED: LazyLock<Native> = LazyLock::new(|| unsafe { open() });
        &SHARED
    }

    pub(super) fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
        cleanup: &mut Cleanup,
    ) -> vk::DeviceMemory {
        let (index, _) = (0..)
            .zip(self.memory.memory_types_as_slice())
            .find(|(index, ty)| {
                needs.memory_type_bits >> index & 1 == 1 && ty.property_flags.contains(flags)
            })
            .expect("no memory type fits");
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        cleanup.own(unsafe { self.device.allocate_memory(&info, None) }, ash::Device::free_memory)
    }
}

/// Destroys Vulkan objects when dropped, the newest first.
#[derive(Default)]
pub(super) struct Cleanup(Vec<Box<dyn FnOnce()>>);

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

impl Cleanup {
    #[track_caller]
    pub fn own<T: Copy + 'static>(
        &mut self,
        created: ash::prelude::VkResult<T>,
        destroy: Destroy<T>,
    ) -> T {
        assert_layer_is_silent();
        let object = created.unwrap();
        self.0.push(Box::new(move || unsafe { destroy(&Native::get().device, object, None) }));
        object
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        self.0.drain(..).rev().for_each(|destroy| destroy());
    }
}

thread_local! {
    /// The layer calls back on the thread that made the faulty call.
    static MESSAGES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

#[track_caller]
pub(super) fn assert_layer_is_silent() {
    let messages = MESSAGES.take();
    assert!(messages.is_empty(), "the validation layer says:\n{}", messages.join("\n"));
}

unsafe extern "system" fn collect(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    let message = unsafe { (*data).message_as_c_str() }.unwrap_or_default();
    MESSAGES.with_borrow_mut(|messages| messages.push(message.to_string_lossy().into_owned()));
    vk::FALSE
}

unsafe fn open() -> Native {
    unsafe {
        let entry = ash::Entry::load().expect("Vulkan is missing: see scripts/test");
        let instance = create_instance(&entry);
        let wanted = env::var("WGPU_ADAPTER_NAME").unwrap_or("llvmpipe".into()).to_lowercase();
        let adapter = (instance.enumerate_physical_devices().unwrap().into_iter())
            .find(|&adapter| {
                let properties = instance.get_physical_device_properties(adapter);
                let name = properties.device_name_as_c_str().unwrap().to_string_lossy();
                name.to_lowercase().contains(&wanted)
            })
            .unwrap_or_else(|| panic!("no Vulkan driver is called `{wanted}`: see scripts/test"));
        let (queue_family, _) = (0..)
            .zip(instance.get_physical_device_queue_family_properties(adapter))
            .find(|(_, family)| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
            .expect("the driver cannot draw");

        // Turns on all that the device has.
        let mut features_11 = vk::PhysicalDeviceVulkan11Features::default();
        let mut features_12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut features = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut features_11)
            .push_next(&mut features_12);
        instance.get_physical_device_features2(adapter, &mut features);
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(queue_family)
            .queue_priorities(&[1.0])];
        let info =
            vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
        let device = instance.create_device(adapter, &info, None).unwrap();
        assert_layer_is_silent();
        Native {
            queue: Mutex::new(device.get_device_queue(queue_family, 0)),
            queue_family,
            memory: instance.get_physical_device_memory_properties(adapter),
            device,
            _entry: entry,
        }
    }
}

unsafe fn create_instance(entry: &ash::Entry) -> ash::Instance {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
    let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
    let has_layer = env::var_os("NO_VALIDATION_LAYER").is_none();
    let extensions = [ash::ext::debug_utils::NAME.as_ptr()];
    let info = vk::InstanceCreateInfo::default()
        .application_info(&application)
        .enabled_layer_names(if has_layer { &layers } else { &[] })
        .enabled_extension_names(&extensions);
    let messenger = vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
        .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
        .pfn_user_callback(Some(collect));
    unsafe {
        let instance = (entry.create_instance(&info, None))
            .expect("a Vulkan driver or the validation layer is missing: see scripts/test");
        ash::ext::debug_utils::Instance::new(entry, &instance)
            .create_debug_utils_messenger(&messenger, None)
            .unwrap();
        instance
    }
}
