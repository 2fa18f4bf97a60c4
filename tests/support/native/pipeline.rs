//! Creates the pipeline and the descriptor sets of a draw.

use ash::vk;

use super::{Binding, Draw, Native, Topology, device::Cleanup};

impl Native {
    /// The layout for `bindings`, and its sets from 0 up.
    pub(super) fn bind(
        &self,
        bindings: &[Binding],
        cleanup: &mut Cleanup,
    ) -> (vk::PipelineLayout, Vec<vk::DescriptorSet>) {
        let count = bindings.iter().map(|each| each.set + 1).max().unwrap_or(0);
        let (layouts, sets): (Vec<_>, Vec<_>) = (0..count)
            .map(|set| {
                let own: Vec<_> = bindings.iter().filter(|each| each.set == set).collect();
                self.descriptor_set(&own, cleanup)
            })
            .unzip();
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts);
        let layout = unsafe { self.device.create_pipeline_layout(&info, None) };
        (cleanup.own(layout, ash::Device::destroy_pipeline_layout), sets)
    }

    fn descriptor_set(
        &self,
        bindings: &[&Binding],
        cleanup: &mut Cleanup,
    ) -> (vk::DescriptorSetLayout, vk::DescriptorSet) {
        let device = &self.device;
        let entries = Vec::from_iter(bindings.iter().map(|each| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(each.binding)
                .descriptor_type(each.ty)
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::ALL_GRAPHICS)
        }));
        // A pool cannot be empty.
        let types = bindings.iter().map(|each| each.ty).chain([vk::DescriptorType::SAMPLER]);
        let sizes =
            Vec::from_iter(types.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 }));
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
            let layout = device.create_descriptor_set_layout(&info, None);
            let layouts = [cleanup.own(layout, ash::Device::destroy_descriptor_set_layout)];
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = device.create_descriptor_pool(&info, None);
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(cleanup.own(pool, ash::Device::destroy_descriptor_pool))
                .set_layouts(&layouts);
            let set = device.allocate_descriptor_sets(&info).unwrap()[0];
            for each in bindings {
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(each.binding)
                    .descriptor_type(each.ty);
                self.write_descriptor(write, &each.resource, cleanup);
            }
            (layouts[0], set)
        }
    }

    pub(super) fn pipeline(
        &self,
        draw: &Draw,
        layout: vk::PipelineLayout,
        render_pass: vk::RenderPass,
        cleanup: &mut Cleanup,
    ) -> vk::Pipeline {
        let stages = Vec::from_iter(draw.stages.iter().map(|stage| {
            let info = vk::ShaderModuleCreateInfo::default().code(&stage.words);
            let module = unsafe { self.device.create_shader_module(&info, None) };
            vk::PipelineShaderStageCreateInfo::default()
                .stage(stage.kind)
                .module(cleanup.own(module, ash::Device::destroy_shader_module))
                .name(&stage.entry_point)
        }));

        let (mut buffers, mut attributes) = (Vec::new(), Vec::new());
        for (binding, each) in (0..).zip(&draw.vertex_buffers) {
            let (stride, input_rate) = (each.stride, each.rate);
            buffers.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
            attributes.extend(each.attributes.iter().map(|&(location, format, offset)| {
                vk::VertexInputAttributeDescription { location, binding, format, offset }
            }));
        }
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);

        let (topology, control_points) = match draw.topology {
            Topology::Patches(points) => (vk::PrimitiveTopology::PATCH_LIST, points),
            Topology::Primitives(topology) => (topology, 1),
        };
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(topology)
            .primitive_restart_enable(draw.primitive_restart);
        let mut origin = vk::PipelineTessellationDomainOriginStateCreateInfo::default()
            .domain_origin(draw.domain_origin);
        let tessellation = vk::PipelineTessellationStateCreateInfo::default()
            .patch_control_points(control_points)
            .push_next(&mut origin);

        // The negative height makes y point up.
        let [width, height] = draw.target.size.map(|each| each as f32);
        let viewports =
            [vk::Viewport::default().y(height).width(width).height(-height).max_depth(1.0)];
        let scissors = [draw.target.extent().into()];
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewports(&viewports)
            .scissors(&scissors);
        let has_fragment = stages.iter().any(|each| each.stage == vk::ShaderStageFlags::FRAGMENT);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .rasterizer_discard_enable(!has_fragment)
            .cull_mode(draw.cull_mode)
            .front_face(draw.front_face)
            .line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let replace = vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA);
        let blends = [draw.blend.unwrap_or(replace)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);

        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&assembly)
            .tessellation_state(&tessellation)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .color_blend_state(&blend)
            .layout(layout)
            .render_pass(render_pass);
        let created =
            unsafe { self.device.create_graphics_pipelines(Default::default(), &[info], None) };
        let created = created.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
        cleanup.own(created, ash::Device::destroy_pipeline)
    }
}
